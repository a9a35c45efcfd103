-- dialect: tsql
-- about: CASE and ISNULL choose among constant names for dynamic SQL

CREATE TABLE dbo.Cur (V int) CREATE TABLE dbo.Old (V int) CREATE TABLE dbo.T (V int)
GO
CREATE PROC dbo.P @old bit AS
DECLARE @t sysname = CASE @old WHEN 1 THEN 'Old' ELSE 'Cur' END, @yr int = 2020, @s nvarchar(max)
SELECT @s = CONCAT('INSERT dbo.T', CHAR(13), 'SELECT V FROM dbo.', QUOTENAME(@t), ' WHERE V > ', CAST(@yr AS varchar(4)))
EXEC sp_executesql @s
GO

-- expect: dbo.T.V <- dbo.Cur.V, dbo.Old.V
