-- dialect: tsql
-- about: a four-part name and OPENQUERY read tables that have no DDL

CREATE TABLE dbo.Stock (Sku varchar(20), Units int, Cost money)
GO
INSERT dbo.Stock
SELECT q.item, q.on_hand, c.UnitCost
FROM OPENQUERY(ERP, 'SELECT part_no AS item, qty - held AS on_hand FROM inv.balance WHERE site = ''NZ''') q
JOIN FIN.Ledger.dbo.Costing c ON c.Sku = q.item

-- expect: dbo.Stock.Sku <- inv.balance.part_no
-- expect: dbo.Stock.Units <- inv.balance.qty, inv.balance.held
-- expect: dbo.Stock.Cost <- Ledger.dbo.Costing.UnitCost
-- influences: dbo.Stock <- inv.balance.site, inv.balance.part_no, Ledger.dbo.Costing.Sku
