-- dialect: tsql
-- about: a SQLCMD variable names a database, and a file is loaded through a temp table

:setvar Staging "Landing"
CREATE TABLE dbo.Rate (Code char(3), Value float, Batch int)
GO
CREATE TABLE #raw (Code char(3), Value float)
BULK INSERT #raw FROM 'C:\in\rates.csv' WITH (FIELDTERMINATOR = ',', FIRSTROW = 2)
INSERT dbo.Rate SELECT r.Code, r.Value, b.BatchNo FROM #raw r CROSS JOIN [$(Staging)].dbo.Batch b

-- expect: dbo.Rate.Code <- rates.csv.Code
-- expect: dbo.Rate.Batch <- Landing.dbo.Batch.BatchNo
