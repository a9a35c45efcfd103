USE DW;
GO
CREATE TABLE stg.OrderLine (
    OrderId      int,
    LineNumber   int,
    CustomerId   int,
    ProductId    int,
    OrderDate    date,
    Currency     char(3),
    Quantity     int,
    LineAmount   decimal(21, 2)
);

CREATE TABLE stg.Customer (
    CustomerId   int,
    Name         nvarchar(60),
    Email        nvarchar(200),
    Segment      varchar(20),
    CountryCode  char(2)
);

CREATE TABLE dw.DimCustomer (
    CustomerKey  int IDENTITY PRIMARY KEY,
    CustomerId   int NOT NULL,
    Name         nvarchar(60) NOT NULL,
    Email        nvarchar(200),
    Segment      varchar(20) NOT NULL,
    Market       varchar(10) NOT NULL
);

CREATE TABLE dw.DimProduct (
    ProductKey   int IDENTITY PRIMARY KEY,
    ProductId    int NOT NULL,
    Name         nvarchar(80) NOT NULL,
    Origin       nvarchar(40),
    BagGrams     int NOT NULL,
    UnitCost     decimal(10, 2) NOT NULL
);

CREATE TABLE dw.FactSales (
    OrderId      int NOT NULL,
    OrderDate    date NOT NULL,
    CustomerKey  int NOT NULL,
    ProductKey   int NOT NULL,
    Quantity     int NOT NULL,
    Kilograms    decimal(12, 3) NOT NULL,
    NetAmount    decimal(21, 2) NOT NULL,
    CostAmount   decimal(21, 2) NOT NULL
);
GO
