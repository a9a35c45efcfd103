-- dialect: tsql
-- about: a procedure hands back a cursor

CREATE TABLE dbo.Guest (Name varchar(30), Room int, Vip bit)
CREATE TABLE dbo.Gift (Room int, Name varchar(30))
GO
CREATE PROC dbo.Vips @c CURSOR VARYING OUTPUT AS
SET @c = CURSOR FORWARD_ONLY STATIC FOR SELECT Name, Room FROM dbo.Guest WHERE Vip = 1
OPEN @c
GO
DECLARE @k CURSOR, @n varchar(30), @r int
EXEC dbo.Vips @c = @k OUTPUT
FETCH NEXT FROM @k INTO @n, @r
INSERT dbo.Gift VALUES (@r, @n)

-- expect: dbo.Gift.Room <- dbo.Guest.Room
-- expect: dbo.Gift.Name <- dbo.Guest.Name
-- influences: dbo.Gift <- dbo.Guest.Vip
