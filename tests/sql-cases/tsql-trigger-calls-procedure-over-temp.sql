-- dialect: tsql
-- about: a trigger copies inserted to a temp table that a procedure unpivots

CREATE TABLE dbo.Contact (ID int, Phone varchar(20), Fax varchar(20))
CREATE TABLE dbo.Channel (ID int, Kind sysname, Number varchar(20))
GO
CREATE PROC dbo.Spread AS
INSERT dbo.Channel SELECT ID, k, v FROM #new UNPIVOT (v FOR k IN (Phone, Fax)) u
GO
CREATE TRIGGER dbo.T ON dbo.Contact AFTER INSERT AS
SELECT * INTO #new FROM inserted
EXEC dbo.Spread
GO

-- expect: dbo.Channel.ID <- dbo.Contact.ID
-- expect: dbo.Channel.Number <- dbo.Contact.Phone, dbo.Contact.Fax
