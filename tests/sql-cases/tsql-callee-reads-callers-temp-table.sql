-- dialect: tsql
-- about: two callers fill #in differently for a procedure that returns it

CREATE TABLE dbo.A (X int, Y int)
CREATE TABLE dbo.B (P int, Q int)
CREATE TABLE dbo.OutA (V int)
CREATE TABLE dbo.OutB (V int)
GO
CREATE PROC dbo.Doubled AS SELECT N * 2 AS D INTO #mid FROM #in SELECT D FROM #mid
GO
CREATE PROC dbo.RunA AS SELECT X AS N, Y INTO #in FROM dbo.A INSERT dbo.OutA EXEC dbo.Doubled
GO
CREATE PROC dbo.RunB AS SELECT P, Q AS N INTO #in FROM dbo.B INSERT dbo.OutB EXEC dbo.Doubled
GO

-- expect: dbo.OutA.V <- dbo.A.X
-- expect: dbo.OutB.V <- dbo.B.Q
