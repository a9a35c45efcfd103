-- dialect: tsql
-- about: one procedure returns a value to two callers, and neither gets the other's argument

CREATE TABLE dbo.Gas (Therms int)
CREATE TABLE dbo.Power (Kwh int)
CREATE TABLE dbo.Tariff (Rate money, Live bit)
CREATE TABLE dbo.GasBill (Due money)
CREATE TABLE dbo.PowerBill (Due money)
GO
CREATE PROC dbo.Price @units int, @due money OUT AS
BEGIN
    SELECT @units * Rate AS Amount INTO #priced FROM dbo.Tariff WHERE Live = 1
    SELECT @due = SUM(Amount) FROM #priced
END
GO
CREATE PROC dbo.BillAll AS
DECLARE @n int, @due money
SELECT @n = SUM(Therms) FROM dbo.Gas
EXEC dbo.Price @n, @due OUT
INSERT dbo.GasBill VALUES (@due)
SELECT @n = SUM(Kwh) FROM dbo.Power
EXEC dbo.Price @due = @due OUTPUT, @units = @n
INSERT dbo.PowerBill VALUES (@due)
GO

-- expect: dbo.GasBill.Due <- dbo.Gas.Therms, dbo.Tariff.Rate
-- expect: dbo.PowerBill.Due <- dbo.Power.Kwh, dbo.Tariff.Rate
-- influences: dbo.PowerBill <- dbo.Tariff.Live
