-- dialect: tsql
-- about: an added computed column calls a function that reads another table

CREATE TABLE dbo.Fx (Rate float)
CREATE TABLE dbo.O (Net money, Day date)
GO
CREATE FUNCTION dbo.Eur (@n money) RETURNS money WITH RETURNS NULL ON NULL INPUT BEGIN RETURN (SELECT TOP 1 @n * Rate FROM dbo.Fx) END
GO
ALTER TABLE dbo.O ADD Eur AS dbo.Eur(Net), Yr AS DATEPART(yy, Day) PERSISTED
GO
SELECT * INTO dbo.Copy FROM dbo.O

-- expect: dbo.O.Eur <- dbo.O.Net, dbo.Fx.Rate
-- expect: dbo.O.Yr <- dbo.O.Day
-- expect: dbo.Copy.Eur <- dbo.O.Eur
