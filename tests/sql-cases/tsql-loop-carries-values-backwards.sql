-- dialect: tsql
-- about: a value needs three turns of a loop to reach the insert

CREATE TABLE dbo.Reading (Id int, Level int)
CREATE TABLE dbo.Seed (Start int)
CREATE TABLE dbo.Lagged (Old int)
GO
DECLARE @a int, @b int, @c int = (SELECT Start FROM dbo.Seed), @i int = 0
WHILE @i < 100
BEGIN
    INSERT dbo.Lagged VALUES (@a)
    SET @a = @b
    SET @b = @c
    SELECT @c = Level, @i += 1 FROM dbo.Reading WHERE Id = @i
END

-- expect: dbo.Lagged.Old <- dbo.Seed.Start, dbo.Reading.Level
-- influences: dbo.Lagged <- dbo.Reading.Id
