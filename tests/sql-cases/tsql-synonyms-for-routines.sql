-- dialect: tsql
-- about: a function and a procedure are called through synonyms

CREATE TABLE dbo.Trip (Miles float, Driver int)
CREATE TABLE dbo.Log (Km float, Driver int)
GO
CREATE FUNCTION dbo.ToKm (@m float, @who int) RETURNS float AS BEGIN RETURN @m * 1.6 END
GO
CREATE SYNONYM dbo.Km FOR dbo.ToKm
GO
CREATE PROC dbo.ListTrips AS SELECT dbo.Km(Miles, Driver), Driver FROM dbo.Trip
GO
CREATE SYNONYM dbo.Trips FOR dbo.ListTrips
GO
INSERT dbo.Log EXEC dbo.Trips

-- expect: dbo.Log.Km <- dbo.Trip.Miles
-- expect: dbo.Log.Driver <- dbo.Trip.Driver
