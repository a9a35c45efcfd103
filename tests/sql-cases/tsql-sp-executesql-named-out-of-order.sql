-- dialect: tsql
-- about: the statement and its parameters are given by name, in another order

CREATE TABLE dbo.Limit (Low int, High int)
CREATE TABLE dbo.Band (Floor int, Ceiling int)
GO
DECLARE @l int, @h int, @sql nvarchar(max) = N'INSERT dbo.Band (Floor, Ceiling) '
SELECT @l = Low, @h = High FROM dbo.Limit
SET @sql += N'VALUES (@a, @b)'
EXEC sys.sp_executesql @stmt = @sql, @params = N'@a int, @b int', @b = @h, @a = @l

-- expect: dbo.Band.Floor <- dbo.Limit.Low
-- expect: dbo.Band.Ceiling <- dbo.Limit.High
