-- dialect: tsql
-- about: sp_rename takes its names from variables, by name and out of order

CREATE TABLE dbo.Feed (Code int, Price money)
CREATE TABLE dbo.Tariff (Item int, Amount money)
CREATE TABLE dbo.Tariff_next (Item int, Amount money)
GO
DECLARE @live sysname = 'Tariff'
DECLARE @spare sysname = 'dbo.' + @live + '_next'
INSERT dbo.Tariff_next SELECT Code, Price FROM dbo.Feed
DROP TABLE dbo.Tariff
EXEC sp_rename @newname = @live, @objname = @spare

-- expect: dbo.Tariff.Amount <- dbo.Feed.Price, ?dbo.Tariff_next.Amount
