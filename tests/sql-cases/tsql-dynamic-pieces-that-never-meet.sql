-- dialect: tsql
-- about: each branch picks a table and a column, and the pairs that no branch picks give no warning

CREATE TABLE dbo.Web (Basket money)
CREATE TABLE dbo.Shop (Till money)
CREATE TABLE dbo.Total (Amount money)
GO
CREATE PROC dbo.Fill @online bit AS
DECLARE @table sysname, @column sysname
IF @online = 1 SELECT @table = 'Web', @column = 'Basket' ELSE SELECT @table = 'Shop', @column = 'Till'
EXEC ('INSERT dbo.Total SELECT ' + @column + ' FROM dbo.' + @table)

-- expect: dbo.Total.Amount <- dbo.Web.Basket, dbo.Shop.Till
