-- dialect: tsql
-- about: EXEC of a variable that holds a procedure's name

CREATE TABLE dbo.Meter (Serial int, Reading int)
CREATE TABLE dbo.Snapshot (Serial int, Reading int)
GO
CREATE PROC dbo.Read_Meter AS SELECT Serial, Reading FROM dbo.Meter
GO
DECLARE @proc sysname = N'dbo.Read_' + N'Meter'
INSERT dbo.Snapshot EXEC @proc

-- expect: dbo.Snapshot.Serial <- dbo.Meter.Serial
-- expect: dbo.Snapshot.Reading <- dbo.Meter.Reading
