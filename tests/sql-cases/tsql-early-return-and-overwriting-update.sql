-- dialect: tsql
-- about: a branch that returns passes nothing on, and an UPDATE of every row replaces a temp column

CREATE TABLE dbo.Src (Id int, A int, B int, C int, Flag bit)
CREATE TABLE dbo.Dst (Whole int, Partly int, Scalar int)
GO
CREATE PROC dbo.Fill @stop bit AS
DECLARE @v int = (SELECT MAX(A) FROM dbo.Src)
IF @stop = 1 BEGIN SET @v = (SELECT MAX(B) FROM dbo.Src) RETURN END
SELECT A AS x, A AS y, B, C, Flag INTO #t FROM dbo.Src
UPDATE #t SET x = B
UPDATE #t SET y = C WHERE Flag = 1
INSERT dbo.Dst SELECT x, y, @v FROM #t
GO

-- expect: dbo.Dst.Whole <- dbo.Src.B
-- expect: dbo.Dst.Partly <- dbo.Src.A, dbo.Src.C
-- expect: dbo.Dst.Scalar <- dbo.Src.A
-- influences: dbo.Dst <- dbo.Src.Flag
