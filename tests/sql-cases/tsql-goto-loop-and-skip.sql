-- dialect: tsql
-- about: GOTO goes back to a label, and past an assignment

CREATE TABLE dbo.Src (A int, B int, C int, D int)
CREATE TABLE dbo.Looped (V int)
CREATE TABLE dbo.Skipped (V int)
GO
CREATE PROC dbo.Jump @fast bit AS
DECLARE @v int, @w int
SELECT @v = A, @w = C FROM dbo.Src
again:
INSERT dbo.Looped VALUES (@v)
SELECT @v = B FROM dbo.Src
IF @@ROWCOUNT > 0 GOTO again
IF @fast = 1 GOTO done
SELECT @w = D FROM dbo.Src
done:
INSERT dbo.Skipped VALUES (@w)
GO

-- expect: dbo.Looped.V <- dbo.Src.A, dbo.Src.B
-- expect: dbo.Skipped.V <- dbo.Src.C, dbo.Src.D
