-- dialect: tsql
-- about: a star over a table with no DDL passes through a temp table and a view

SELECT o.*, o.Net + o.Tax AS Gross INTO #o FROM src.Orders o WHERE Status = 1
UPDATE #o SET Note = Comment WHERE Note IS NULL
INSERT dw.Fact (Id, Gross, Note) SELECT OrderId, Gross, Note FROM #o
GO
CREATE VIEW dw.Everyone AS SELECT * FROM src.Customer
GO
CREATE VIEW dw.Named AS SELECT FullName, City FROM dw.Everyone e JOIN src.Address a ON a.City IS NOT NULL AND e.FullName > ''
GO

-- expect: dw.Fact.Id <- src.Orders.OrderId
-- expect: dw.Fact.Gross <- src.Orders.Net, src.Orders.Tax
-- expect: dw.Fact.Note <- src.Orders.Note, src.Orders.Comment
-- expect: dw.Named.FullName <- dw.Everyone.FullName
-- expect: dw.Named.City <- src.Address.City
-- expect: dw.Everyone.FullName <- src.Customer.FullName
-- influences: dw.Fact <- src.Orders.Status
