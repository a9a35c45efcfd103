-- dialect: tsql
-- about: a delete through a CTE decides rows, and a procedure's status carries a value

CREATE TABLE dbo.D (K int, At date, N int)
CREATE TABLE dbo.L (N int)
GO
CREATE PROC dbo.Dedupe AS
WITH r AS (SELECT *, rn = ROW_NUMBER() OVER (PARTITION BY K ORDER BY At) FROM dbo.D) DELETE r WHERE rn > 1
DECLARE @n int SET @n = (SELECT SUM(N) FROM dbo.D)
RETURN @n
GO
DECLARE @rc int EXEC @rc = dbo.Dedupe INSERT dbo.L SELECT @rc

-- expect: dbo.L.N <- dbo.D.N
-- influences: dbo.D <- dbo.D.K, dbo.D.At
