-- dialect: tsql
-- about: a later INSERT with no list passes over the column that IDENTITY() made

CREATE TABLE dbo.Home (Street varchar(40), Town varchar(40))
CREATE TABLE dbo.Office (Road varchar(40), City varchar(40))
CREATE TABLE dbo.Address (Seq int, Line varchar(40), Place varchar(40))
GO
SELECT IDENTITY(int, 1, 1) AS Seq, Street, Town INTO #a FROM dbo.Home
INSERT #a SELECT Road, City FROM dbo.Office
INSERT dbo.Address SELECT * FROM #a

-- expect: dbo.Address.Seq <-
-- expect: dbo.Address.Line <- dbo.Home.Street, dbo.Office.Road
-- expect: dbo.Address.Place <- dbo.Home.Town, dbo.Office.City
