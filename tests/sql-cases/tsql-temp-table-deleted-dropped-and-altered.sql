-- dialect: tsql
-- about: DELETE empties a temp table, DROP frees its name and ALTER adds a column

CREATE TABLE dbo.North (Qty int, Price money)
CREATE TABLE dbo.South (Units int, Cost money)
CREATE TABLE dbo.First (N int)
CREATE TABLE dbo.Second (N int, Worth money)
CREATE TABLE dbo.Third (Worth money, Twice money)
GO
SELECT Qty INTO #w FROM dbo.North
INSERT dbo.First SELECT * FROM #w
DELETE FROM #w
INSERT #w SELECT Units FROM dbo.South
ALTER TABLE #w ADD Worth money
UPDATE w SET Worth = n.Price FROM #w w CROSS JOIN dbo.North n
INSERT dbo.Second SELECT * FROM #w
DROP TABLE #w
GO
CREATE TABLE #w (Id int IDENTITY, Qty money, Doubled AS Qty * 2)
INSERT #w SELECT Cost FROM dbo.South
INSERT dbo.Third SELECT Qty, Doubled FROM #w

-- expect: dbo.First.N <- dbo.North.Qty
-- expect: dbo.Second.N <- dbo.South.Units
-- expect: dbo.Second.Worth <- dbo.North.Price
-- expect: dbo.Third.Worth <- dbo.South.Cost
-- expect: dbo.Third.Twice <- dbo.South.Cost
