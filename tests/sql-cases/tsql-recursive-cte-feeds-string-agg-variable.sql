-- dialect: tsql
-- about: a recursive CTE, a variable that gathers rows, and STRING_SPLIT of it

CREATE TABLE dbo.Org (ID int, Boss int, Name varchar(20), Title varchar(20))
CREATE TABLE dbo.Word (W varchar(99))
GO
DECLARE @all varchar(max)
;WITH t (ID, P) AS (SELECT ID, CAST(Title AS varchar(max)) FROM dbo.Org WHERE Boss IS NULL
  UNION ALL SELECT o.ID, t.P + '/' + o.Name FROM t, dbo.Org o WHERE o.Boss = t.ID)
SELECT @all = COALESCE(@all + ',', '') + P FROM t OPTION (MAXRECURSION 0)
INSERT dbo.Word SELECT value FROM STRING_SPLIT(@all, ',')

-- expect: dbo.Word.W <- dbo.Org.Title, dbo.Org.Name, ?dbo.Org.Boss, ?dbo.Org.ID
