-- dialect: tsql
-- about: CATCH may see either value of a variable, and the code after it only the last

CREATE TABLE dbo.S (A int, B int)
CREATE TABLE dbo.Failed (V int)
CREATE TABLE dbo.Done (V int)
GO
DECLARE @v int
BEGIN TRY
    SELECT @v = A FROM dbo.S
    SELECT @v = B FROM dbo.S
END TRY
BEGIN CATCH
    INSERT dbo.Failed VALUES (@v)
END CATCH
INSERT dbo.Done VALUES (@v)

-- expect: dbo.Failed.V <- dbo.S.A, dbo.S.B
-- expect: dbo.Done.V <- dbo.S.B
