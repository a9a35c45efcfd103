-- dialect: tsql
-- about: dynamic SQL makes the synonym that a later statement reads

CREATE TABLE dbo.Sale2024 (Net money)
CREATE TABLE dbo.Total (Amount money)
GO
DECLARE @year char(4) = '2024'
EXEC ('CREATE SYNONYM dbo.Sale FOR dbo.Sale' + @year)
INSERT dbo.Total SELECT SUM(Net) FROM Sale

-- expect: dbo.Total.Amount <- dbo.Sale2024.Net
