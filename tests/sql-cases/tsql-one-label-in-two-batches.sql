-- dialect: tsql
-- about: each batch jumps to its own label of one name

CREATE TABLE dbo.Src (A int, B int, C int, D int)
CREATE TABLE dbo.One (V int)
CREATE TABLE dbo.Two (V int)
GO
DECLARE @v int = (SELECT A FROM dbo.Src)
IF @@ERROR <> 0 GOTO done
SELECT @v = B FROM dbo.Src
done: INSERT dbo.One VALUES (@v)
GO
DECLARE @v int = (SELECT C FROM dbo.Src)
IF @@ERROR <> 0 GOTO done
SELECT @v = D FROM dbo.Src
done: INSERT dbo.Two VALUES (@v)

-- expect: dbo.One.V <- dbo.Src.A, dbo.Src.B
-- expect: dbo.Two.V <- dbo.Src.C, dbo.Src.D
