-- dialect: tsql
-- about: column lists built from constants lose their spare comma

CREATE TABLE dbo.Staff (Forename varchar(20), Surname varchar(20))
CREATE TABLE dbo.Badge (Line1 varchar(20), Line2 varchar(20))
GO
DECLARE @to nvarchar(200) = N'', @from nvarchar(200) = N',Surname'
SET @to = @to + N'Line1,'
SET @to = @to + N'Line2,'
SET @to = LEFT(@to, LEN(@to) - 1)
SET @from = STUFF(@from + N',Forename', 1, 1, N'')
EXEC (N'INSERT dbo.Badge (' + @to + N') SELECT ' + @from + N' FROM dbo.Staff')

-- expect: dbo.Badge.Line1 <- dbo.Staff.Surname
-- expect: dbo.Badge.Line2 <- dbo.Staff.Forename
