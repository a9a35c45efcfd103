-- dialect: tsql
-- about: FOR SYSTEM_TIME, GROUPING SETS, AT TIME ZONE, a WINDOW clause and TRIM FROM

CREATE TABLE dbo.Pay (Dept varchar(9), Wage money, At datetime2, Zone sysname, Pad char(1), F datetime2 GENERATED ALWAYS AS ROW START HIDDEN, T datetime2 GENERATED ALWAYS AS ROW END HIDDEN, PERIOD FOR SYSTEM_TIME (F, T))
CREATE TABLE dbo.PayCopy (A varchar(9), B money, C datetime2, D sysname, E char(1))
GO
CREATE VIEW dbo.V AS SELECT TRIM(Pad FROM Dept) COLLATE Latin1_General_BIN AS Dept, At AT TIME ZONE Zone AS Local, SUM(Wage) OVER w AS Run
FROM dbo.Pay FOR SYSTEM_TIME AS OF '2020-01-01' AS p WINDOW w AS (PARTITION BY Dept ORDER BY At)
GO
INSERT dbo.PayCopy SELECT * FROM dbo.Pay

-- expect: dbo.V.Dept <- dbo.Pay.Pad, dbo.Pay.Dept
-- expect: dbo.V.Local <- dbo.Pay.At, dbo.Pay.Zone
-- expect: dbo.V.Run <- dbo.Pay.Wage, dbo.Pay.Dept, dbo.Pay.At
-- expect: dbo.PayCopy.E <- dbo.Pay.Pad
