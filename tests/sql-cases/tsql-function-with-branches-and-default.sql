-- dialect: tsql
-- about: a function chooses its value by its argument, and DEFAULT stands for another

CREATE TABLE dbo.Parcel (Kilos float, Express money, Standard money)
GO
CREATE FUNCTION dbo.Band (@kg float, @limit float = 20) RETURNS char(1) AS
BEGIN
    DECLARE @band char(1) = 'S'
    IF @kg > @limit SET @band = 'L'
    RETURN @band
END
GO
CREATE FUNCTION dbo.Second (@a money, @b money) RETURNS money AS BEGIN SET @a = @b RETURN @a END
GO
CREATE VIEW dbo.Priced AS SELECT dbo.Band(Kilos, DEFAULT) AS Band, dbo.Second(Express, Standard) AS Fee FROM dbo.Parcel
GO

-- expect: dbo.Priced.Band <- dbo.Parcel.Kilos
-- expect: dbo.Priced.Fee <- dbo.Parcel.Standard
