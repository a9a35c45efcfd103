-- dialect: tsql
-- about: a value set before THROW reaches the handler

CREATE TABLE dbo.S (Good int, Bad int)
CREATE TABLE dbo.Fail (V int)
GO
DECLARE @v int
BEGIN TRY
  IF EXISTS (SELECT * FROM dbo.S) BEGIN SELECT @v = Bad FROM dbo.S; THROW 50000, 'x', 1 END
  SELECT @v = Good FROM dbo.S
END TRY BEGIN CATCH INSERT dbo.Fail VALUES (@v) END CATCH

-- expect: dbo.Fail.V <- dbo.S.Good, dbo.S.Bad
