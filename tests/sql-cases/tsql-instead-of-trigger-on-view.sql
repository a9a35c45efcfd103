-- dialect: tsql
-- about: a trigger takes an insert into a view, through a cursor variable and a synonym

CREATE TABLE dbo.Head (Id int, Title varchar(20))
CREATE TABLE dbo.Trail (Text varchar(20))
CREATE SYNONYM dbo.Note FOR dbo.WriteTrail
GO
CREATE VIEW dbo.Face AS SELECT Id, Title AS Caption FROM dbo.Head
GO
CREATE PROC dbo.WriteTrail @t varchar(20) AS INSERT dbo.Trail VALUES (@t)
GO
CREATE TRIGGER dbo.Face_Insert ON dbo.Face INSTEAD OF INSERT AS
DECLARE @c CURSOR, @t varchar(20)
SET @c = CURSOR FOR SELECT Caption FROM inserted
OPEN @c
FETCH @c INTO @t
EXEC dbo.Note @t
GO

-- expect: dbo.Trail.Text <- dbo.Face.Caption
