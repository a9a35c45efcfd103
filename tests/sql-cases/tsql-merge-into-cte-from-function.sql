-- dialect: tsql
-- about: MERGE through a CTE that renames, from an inline function, with OUTPUT to a table variable

CREATE TABLE dbo.Stock (Sku int, OnHand int, Site int)
CREATE TABLE dbo.Tally (Item int, Counted int, Site int)
CREATE TABLE dbo.Change (Sku int, Counted int)
GO
CREATE FUNCTION dbo.TallyOf (@site int) RETURNS TABLE AS RETURN SELECT Item, SUM(Counted) AS Total FROM dbo.Tally WHERE Site = @site GROUP BY Item
GO
DECLARE @log TABLE (n int IDENTITY, Sku int, Total int)
;WITH here (Code, Qty) AS (SELECT Sku, OnHand FROM dbo.Stock WHERE Site = 1)
MERGE here USING dbo.TallyOf(1) s ON s.Item = here.Code
WHEN MATCHED THEN UPDATE SET Qty = s.Total
WHEN NOT MATCHED THEN INSERT VALUES (s.Item, s.Total)
OUTPUT s.Item, s.Total INTO @log;
INSERT dbo.Change SELECT Sku, Total FROM @log

-- expect: dbo.Stock.OnHand <- dbo.Tally.Counted
-- expect: dbo.Stock.Sku <- dbo.Tally.Item
-- expect: dbo.Change.Counted <- dbo.Tally.Counted
-- influences: dbo.Stock <- dbo.Tally.Site, dbo.Tally.Item
