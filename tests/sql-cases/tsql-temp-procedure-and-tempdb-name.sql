-- dialect: tsql
-- about: a temp procedure, and a temp table under its tempdb name

CREATE TABLE dbo.A (X int, Y int)
CREATE TABLE dbo.B (Z int)
GO
CREATE PROC #put @v int AS INSERT tempdb..#w VALUES (@v)
GO
CREATE TABLE #w (V int)
DECLARE @y int = (SELECT MAX(Y) FROM dbo.A)
EXEC #put @y
INSERT dbo.B SELECT #w.V FROM tempdb.dbo.#w

-- expect: dbo.B.Z <- dbo.A.Y
