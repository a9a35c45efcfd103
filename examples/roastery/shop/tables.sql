-- The order system of a coffee roastery that sells to cafés and shops.
USE Shop;
GO
CREATE TABLE sales.Customer (
    CustomerId   int IDENTITY PRIMARY KEY,
    CompanyName  nvarchar(120) NOT NULL,
    Email        nvarchar(200),
    Segment      varchar(20) NOT NULL,
    CountryCode  char(2) NOT NULL,
    IsTest       bit NOT NULL DEFAULT 0
);

CREATE TABLE sales.Product (
    ProductId    int IDENTITY PRIMARY KEY,
    ProductName  nvarchar(80) NOT NULL,
    Origin       nvarchar(40),
    Roast        varchar(10),
    BagGrams     int NOT NULL,
    UnitCost     decimal(10, 2) NOT NULL
);

CREATE TABLE sales.SalesOrder (
    OrderId      int IDENTITY PRIMARY KEY,
    CustomerId   int NOT NULL REFERENCES sales.Customer,
    OrderedAt    datetime2 NOT NULL,
    Currency     char(3) NOT NULL,
    Status       varchar(12) NOT NULL
);

CREATE TABLE sales.OrderLine (
    OrderId      int NOT NULL REFERENCES sales.SalesOrder,
    LineNumber   int NOT NULL,
    ProductId    int NOT NULL REFERENCES sales.Product,
    Quantity     int NOT NULL,
    UnitPrice    decimal(10, 2) NOT NULL,
    DiscountRate decimal(4, 3) NOT NULL DEFAULT 0,
    PRIMARY KEY (OrderId, LineNumber)
);
GO
