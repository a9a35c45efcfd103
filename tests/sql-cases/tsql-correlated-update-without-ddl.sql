-- dialect: tsql
-- about: no DDL: an update from a grouped derived table and an applied TOP

UPDATE c SET c.Spend = t.Total, LastCity = x.City
FROM dw.Customer c
JOIN (SELECT CustID, SUM(Amount) Total FROM stg.Sale WHERE Void = 0 GROUP BY CustID) t ON t.CustID = c.ID
OUTER APPLY (SELECT TOP 1 a.City FROM stg.Addr a WHERE a.CustID = c.ID ORDER BY a.Since DESC) x

-- expect: dw.Customer.Spend <- stg.Sale.Amount
-- expect: dw.Customer.LastCity <- stg.Addr.City
-- influences: dw.Customer <- stg.Sale.Void, stg.Addr.Since, stg.Sale.CustID
