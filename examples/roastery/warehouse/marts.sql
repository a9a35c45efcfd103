-- What models and reports read.
USE DW;
GO
CREATE VIEW mart.Sales
AS
SELECT f.OrderDate, f.CustomerKey, p.Name AS Product, p.Origin, f.Kilograms, f.NetAmount,
       f.NetAmount - f.CostAmount AS Margin
FROM dw.FactSales f
JOIN dw.DimProduct p ON p.ProductKey = f.ProductKey;
GO
CREATE VIEW mart.Customers
AS
SELECT CustomerKey, Name, Email, Segment, Market
FROM dw.DimCustomer;
GO
CREATE VIEW mart.MonthlyRevenue
AS
WITH months AS (
    SELECT EOMONTH(s.OrderDate) AS MonthEnd, c.Market, SUM(s.NetAmount) AS Revenue
    FROM mart.Sales s
    JOIN mart.Customers c ON c.CustomerKey = s.CustomerKey
    GROUP BY EOMONTH(s.OrderDate), c.Market
)
SELECT *, Revenue - LAG(Revenue) OVER (PARTITION BY Market ORDER BY MonthEnd) AS Growth
FROM months;
GO
