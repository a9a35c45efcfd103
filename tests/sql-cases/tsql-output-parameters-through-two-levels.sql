-- dialect: tsql
-- about: output parameters by name through nested procedures, called twice

CREATE TABLE dbo.Fx (Buy float, Sell float)
CREATE TABLE dbo.Cash (Usd money, Eur money)
CREATE TABLE dbo.Total (A money, B money)
GO
CREATE PROC dbo.Mul @x money, @r money OUT AS SELECT @r = @x * Buy FROM dbo.Fx
GO
CREATE PROC dbo.Wrap @out money OUTPUT, @in money = 0 AS EXECUTE dbo.Mul @r = @out OUT, @x = @in
GO
DECLARE @u money, @e money, @a money, @b money
SELECT @u = Usd, @e = Eur, @b = Usd FROM dbo.Cash
EXEC dbo.Wrap @a OUTPUT, @u
EXEC dbo.Wrap @in = @e, @out = @b OUTPUT
EXEC dbo.Wrap @a, @e
INSERT dbo.Total VALUES (@a, @b)

-- expect: dbo.Total.A <- dbo.Cash.Usd, dbo.Fx.Buy
-- expect: dbo.Total.B <- dbo.Cash.Eur, dbo.Fx.Buy
