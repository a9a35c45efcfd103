-- dialect: tsql
-- about: a table variable of a user's type is passed to a procedure twice, with different rows

CREATE TYPE dbo.Pairs AS TABLE (Id int, Label varchar(20))
CREATE TABLE dbo.Cat (CatId int, CatName varchar(20))
CREATE TABLE dbo.Dog (DogId int, DogName varchar(20))
CREATE TABLE dbo.CatTag (Text varchar(20), Ref int)
CREATE TABLE dbo.DogTag (Text varchar(20), Ref int)
GO
CREATE PROC dbo.Flip @rows dbo.Pairs READONLY AS SELECT UPPER(Label), Id FROM @rows
GO
DECLARE @cats dbo.Pairs, @dogs AS dbo.Pairs
INSERT @cats SELECT * FROM dbo.Cat
INSERT @dogs SELECT * FROM dbo.Dog
INSERT dbo.CatTag EXEC dbo.Flip @cats
INSERT dbo.DogTag EXEC dbo.Flip @rows = @dogs

-- expect: dbo.CatTag.Text <- dbo.Cat.CatName
-- expect: dbo.CatTag.Ref <- dbo.Cat.CatId
-- expect: dbo.DogTag.Text <- dbo.Dog.DogName
-- expect: dbo.DogTag.Ref <- dbo.Dog.DogId
