-- dialect: tsql
-- about: sp_rename of a temporary table's column

CREATE TABLE dbo.S (A int, B int)
GO
SELECT A, B INTO #t FROM dbo.S
EXEC tempdb..sp_rename '#t.A', 'Z', 'COLUMN'
SELECT Z INTO dbo.T FROM #t

-- expect: dbo.T.Z <- dbo.S.A
