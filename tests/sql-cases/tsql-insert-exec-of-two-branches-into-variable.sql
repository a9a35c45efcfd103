-- dialect: tsql
-- about: a procedure's branches return differently named columns to a table variable

CREATE TABLE dbo.A (X int, Y int)
CREATE TABLE dbo.B (P int, Q int)
CREATE TABLE dbo.T (M int, N int)
GO
CREATE PROC dbo.Pick @w bit AS
IF @w = 1 BEGIN SELECT X, Y FROM dbo.A RETURN END
SELECT Q, P FROM dbo.B
GO
DECLARE @t TABLE (i int IDENTITY PRIMARY KEY, a int, b int, INDEX ix (a))
INSERT @t EXECUTE dbo.Pick 1
INSERT TOP (5) INTO dbo.T WITH (TABLOCK) (N, M) SELECT a, [@t].b FROM @t

-- expect: dbo.T.N <- dbo.A.X, dbo.B.Q
-- expect: dbo.T.M <- dbo.A.Y, dbo.B.P
