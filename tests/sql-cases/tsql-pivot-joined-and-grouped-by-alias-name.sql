-- dialect: tsql
-- about: a PIVOT is joined, and a computed column calls a function

CREATE TABLE dbo.Attr (Id int, Name varchar(9), Val varchar(9))
CREATE TABLE dbo.Vat (Rate money)
GO
CREATE FUNCTION dbo.Gross (@n money) RETURNS money BEGIN RETURN (SELECT @n * Rate FROM dbo.Vat) END
GO
CREATE TABLE dbo.Item (Id int, Net money, Ver rowversion)
ALTER TABLE dbo.Item ADD Gross AS dbo.Gross(Net)
GO
CREATE VIEW dbo.Wide AS
SELECT i.Gross, p.Colour, COALESCE([Size], Colour) AS Either
FROM dbo.Attr PIVOT (MAX(Val) FOR Name IN (Colour, [Size])) p JOIN dbo.Item i ON i.Id = p.Id
GO

-- expect: dbo.Item.Gross <- dbo.Item.Net, dbo.Vat.Rate
-- expect: dbo.Wide.Gross <- dbo.Item.Gross
-- expect: dbo.Wide.Either <- dbo.Attr.Val, ?dbo.Attr.Name
-- influences: dbo.Wide <- dbo.Attr.Id, dbo.Item.Id
