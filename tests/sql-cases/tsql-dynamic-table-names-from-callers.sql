-- dialect: tsql
-- about: a procedure builds its statement from parameters that each caller gives as constants

CREATE TABLE stg.Alpha (K int, V int)
CREATE TABLE stg.Beta (K int, W int)
CREATE TABLE dw.One (K int, Val int)
CREATE TABLE dw.Two (K int, Val int)
GO
CREATE PROC dbo.CopyTable @from sysname, @to sysname, @column sysname = N'V' AS
DECLARE @sql nvarchar(max) = CONCAT('INSERT dw.', QUOTENAME(@to), ' SELECT K, {c} FROM stg.', QUOTENAME(@from))
SET @sql = REPLACE(@sql, '{c}', @column)
EXEC sp_executesql @sql
GO
EXEC dbo.CopyTable 'Alpha', 'One'
EXEC dbo.CopyTable N'Beta', N'Two', N'W'

-- expect: dw.One.K <- stg.Alpha.K
-- expect: dw.One.Val <- stg.Alpha.V
-- expect: dw.Two.K <- stg.Beta.K
-- expect: dw.Two.Val <- stg.Beta.W
-- reports: dynamic-sql
