-- What the nightly package reads.
USE Shop;
GO
CREATE PROCEDURE export.GetOrderLines @Since datetime2
AS
SET NOCOUNT ON;

SELECT o.OrderId,
       l.LineNumber,
       o.CustomerId,
       l.ProductId,
       CAST(o.OrderedAt AS date) AS OrderDate,
       o.Currency,
       l.Quantity,
       l.Quantity * l.UnitPrice AS GrossAmount,
       l.DiscountRate
FROM sales.SalesOrder o
JOIN sales.OrderLine l ON l.OrderId = o.OrderId
WHERE o.Status <> 'Cancelled' AND o.OrderedAt >= @Since;
GO
CREATE VIEW export.Customers
AS
SELECT CustomerId, CompanyName, Email, Segment, CountryCode
FROM sales.Customer
WHERE IsTest = 0;
GO
