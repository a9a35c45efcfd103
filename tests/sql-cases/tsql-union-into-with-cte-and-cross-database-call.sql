-- dialect: tsql
-- about: a UNION is selected into a table, in a procedure that runs in its own database

USE Sales
GO
CREATE TABLE dbo.Ord (No int, Net money)
CREATE TABLE dbo.Ret (No int, Back money)
GO
CREATE PROC dbo.Net AS
WITH Ord AS (SELECT No, Net * 2 AS Net FROM dbo.Ord)
SELECT No, Net INTO #u FROM Ord UNION ALL SELECT No, -Back FROM Ret ORDER BY 1
SELECT * FROM #u
GO
USE Mart
GO
CREATE TABLE dbo.Ord (Key1 int, Value1 money)
INSERT Ord EXEC Sales.dbo.Net

-- expect: Mart.dbo.Ord.Key1 <- Sales.dbo.Ord.No, Sales.dbo.Ret.No
-- expect: Mart.dbo.Ord.Value1 <- Sales.dbo.Ord.Net, Sales.dbo.Ret.Back
