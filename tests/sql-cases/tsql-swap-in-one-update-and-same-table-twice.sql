-- dialect: tsql
-- about: an UPDATE swaps two temp columns, and another reads its own table under an alias

CREATE TABLE dbo.Pair (L int, R int)
CREATE TABLE dbo.Flipped (L int, R int)
CREATE TABLE dbo.Emp (Id int, Boss int, Name varchar(9), BossName varchar(9))
GO
SELECT * INTO #p FROM dbo.Pair
UPDATE #p SET L = R, R = L
INSERT dbo.Flipped SELECT * FROM #p
UPDATE dbo.Emp SET BossName = b.Name FROM dbo.Emp JOIN dbo.Emp b ON b.Id = Emp.Boss

-- expect: dbo.Flipped.L <- dbo.Pair.R
-- expect: dbo.Flipped.R <- dbo.Pair.L
-- expect: dbo.Emp.BossName <- dbo.Emp.Name
