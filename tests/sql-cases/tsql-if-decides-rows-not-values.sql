-- dialect: tsql
-- about: the condition of an IF in a procedure is no part of a variable's expression

CREATE TABLE dbo.Setting (UseSpot bit, Spot float, Fixed float)
CREATE TABLE dbo.Sale (Net money)
CREATE TABLE dbo.Converted (Amount money)
GO
CREATE PROC dbo.ConvertSales AS
DECLARE @rate float, @spot bit = (SELECT UseSpot FROM dbo.Setting)
IF @spot = 1 SELECT @rate = Spot FROM dbo.Setting ELSE SELECT @rate = Fixed FROM dbo.Setting
INSERT dbo.Converted SELECT Net * @rate FROM dbo.Sale
GO

-- expect: dbo.Converted.Amount <- dbo.Sale.Net, dbo.Setting.Spot, dbo.Setting.Fixed
-- influences: dbo.Converted <- dbo.Setting.UseSpot
