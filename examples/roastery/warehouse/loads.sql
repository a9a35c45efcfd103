USE DW;
GO
CREATE PROCEDURE etl.LoadDimensions
AS
BEGIN
    MERGE dw.DimCustomer AS known
    USING (
        SELECT CustomerId, Name, LOWER(Email) AS Email, Segment,
               CASE WHEN CountryCode = 'NL' THEN 'Home' ELSE 'Export' END AS Market
        FROM stg.Customer
    ) AS staged ON staged.CustomerId = known.CustomerId
    WHEN MATCHED THEN
        UPDATE SET Name = staged.Name, Email = staged.Email, Segment = staged.Segment, Market = staged.Market
    WHEN NOT MATCHED THEN
        INSERT (CustomerId, Name, Email, Segment, Market)
        VALUES (staged.CustomerId, staged.Name, staged.Email, staged.Segment, staged.Market);

    INSERT INTO dw.DimProduct (ProductId, Name, Origin, BagGrams, UnitCost)
    SELECT p.ProductId, p.ProductName, p.Origin, p.BagGrams, p.UnitCost
    FROM Shop.sales.Product p
    WHERE NOT EXISTS (SELECT 1 FROM dw.DimProduct known WHERE known.ProductId = p.ProductId);
END
GO
CREATE PROCEDURE etl.LoadFactSales
AS
BEGIN
    -- The finance department keeps the rates; its database is not part of this estate.
    SELECT s.OrderId, s.OrderDate, s.CustomerId, s.ProductId, s.Quantity,
           ROUND(s.LineAmount * COALESCE(r.RateToEuro, 1), 2) AS AmountInEuro
    INTO #converted
    FROM stg.OrderLine s
    LEFT JOIN Finance.dbo.ExchangeRate r ON r.Currency = s.Currency AND r.RateDate = s.OrderDate;

    INSERT INTO dw.FactSales (OrderId, OrderDate, CustomerKey, ProductKey, Quantity, Kilograms, NetAmount, CostAmount)
    SELECT x.OrderId, x.OrderDate, c.CustomerKey, p.ProductKey, x.Quantity,
           x.Quantity * p.BagGrams / 1000.0,
           x.AmountInEuro,
           x.Quantity * p.UnitCost
    FROM #converted x
    JOIN dw.DimCustomer c ON c.CustomerId = x.CustomerId
    JOIN dw.DimProduct p ON p.ProductId = x.ProductId;
END
GO
