-- dialect: tsql
-- about: a statement built piece by piece, with one piece known only at run time and one string never run

CREATE TABLE dbo.WebOrder (OrderNo int, BasketValue money, Delivery money, OrderYear int)
CREATE TABLE dbo.PhoneOrder (OrderNo int, BasketValue money)
CREATE TABLE dbo.OrderArchive (Reference int, Charged money)
GO
CREATE PROCEDURE dbo.ArchiveOrders @Year int AS
BEGIN
    DECLARE @sql nvarchar(max), @source sysname = N'WebOrder'
    SET @sql = N'INSERT INTO dbo.OrderArchive SELECT OrderNo, BasketValue FROM dbo.PhoneOrder'
    PRINT @sql
    SET @sql = N'INSERT INTO dbo.OrderArchive (Reference, Charged) '
    SET @sql = @sql + N'SELECT OrderNo, BasketValue + Delivery '
    SET @sql += N'FROM dbo.' + QUOTENAME(@source) + N' WHERE OrderYear = ' + CAST(@Year AS nvarchar(4))
    EXEC (@sql)
END
GO

-- expect: dbo.OrderArchive.Reference <- dbo.WebOrder.OrderNo
-- expect: dbo.OrderArchive.Charged <- dbo.WebOrder.BasketValue, dbo.WebOrder.Delivery
-- influences: dbo.OrderArchive <- dbo.WebOrder.OrderYear
-- reports: dynamic-sql
