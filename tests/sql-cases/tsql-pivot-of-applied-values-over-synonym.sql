-- dialect: tsql
-- about: APPLY VALUES unpivots a synonym's view, then PIVOT turns it back, under a column list

CREATE TABLE dbo.R (K int, A int, B int)
GO
CREATE VIEW dbo.Out (Id, First, Second) WITH SCHEMABINDING AS
SELECT * FROM (SELECT K, v.* FROM dbo.Syn CROSS APPLY (VALUES ('a', A), ('b', B)) v (n, x)) d PIVOT (SUM(x) FOR n IN (a, b)) p
GO
CREATE SYNONYM dbo.Syn FOR dbo.Mid
GO
CREATE VIEW dbo.Mid AS SELECT TOP 100 PERCENT * FROM dbo.R ORDER BY K
GO

-- expect: dbo.Out.Id <- dbo.Mid.K
-- expect: dbo.Out.Second <- dbo.Mid.A, dbo.Mid.B
