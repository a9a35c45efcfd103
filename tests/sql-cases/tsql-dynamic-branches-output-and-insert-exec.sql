-- dialect: tsql
-- about: dynamic SQL chosen by IF feeds INSERT ... EXEC, and another returns an OUTPUT parameter

CREATE TABLE dbo.Live (Amount money, Region int)
CREATE TABLE dbo.Cold (OldAmount money, Region int)
CREATE TABLE dbo.Fx (Rate float)
CREATE TABLE dbo.Report (Total money)
GO
CREATE PROC dbo.Build @cold bit, @more nvarchar(200) AS
DECLARE @sql nvarchar(max), @rate float
EXEC sp_executesql N'SELECT @out = MAX(Rate) FROM dbo.Fx', N'@out float OUTPUT', @rate OUTPUT
IF @cold = 1 SELECT @sql = 'SELECT OldAmount FROM dbo.Cold' ELSE SELECT @sql = 'SELECT Amount FROM dbo.Live'
SET @sql += CHAR(13) + CHAR(10) + 'WHERE Region = 4 ' + @more
CREATE TABLE #got (Amount money)
INSERT #got EXEC (@sql)
INSERT dbo.Report SELECT Amount * @rate FROM #got
GO

-- expect: dbo.Report.Total <- dbo.Live.Amount, dbo.Cold.OldAmount, dbo.Fx.Rate
-- influences: dbo.Report <- dbo.Live.Region, dbo.Cold.Region
-- reports: dynamic-sql
