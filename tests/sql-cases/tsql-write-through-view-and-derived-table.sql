-- dialect: tsql
-- about: writes to a view and to a derived table land in the table beneath

CREATE TABLE dbo.Person (Id int, Surname varchar(20), Seq int, Born date)
CREATE TABLE dbo.Intake (No int, Family varchar(20))
GO
CREATE VIEW dbo.People AS SELECT Surname AS LastName, Id AS PersonId FROM dbo.Person
GO
INSERT dbo.People SELECT Family, No FROM dbo.Intake
UPDATE x SET s = rn FROM (SELECT Seq AS s, ROW_NUMBER() OVER (ORDER BY Born) rn FROM dbo.Person) x;
WITH dup AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY Family ORDER BY No) rn FROM dbo.Intake) DELETE FROM dup WHERE rn > 1

-- expect: dbo.Person.Surname <- dbo.Intake.Family
-- expect: dbo.Person.Id <- dbo.Intake.No
-- expect: dbo.Person.Seq <- dbo.Person.Born
-- expect: dbo.People.LastName <- dbo.Person.Surname
-- influences: dbo.Intake <- dbo.Intake.Family, dbo.Intake.No
