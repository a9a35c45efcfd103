-- dialect: tsql
-- about: a view and a procedure are created by dynamic SQL, as SSMS scripts them

CREATE TABLE dbo.Base (A int, B int)
CREATE TABLE dbo.Copy (First int, Second int)
GO
IF OBJECT_ID('dbo.Swapped') IS NULL EXEC dbo.sp_executesql @statement = N'CREATE VIEW dbo.Swapped AS SELECT B AS X, A AS Y FROM dbo.Base'
GO
IF OBJECT_ID('dbo.Fill') IS NULL EXEC ('CREATE PROC dbo.Fill AS INSERT dbo.Copy SELECT * FROM dbo.Swapped')
GO
IF OBJECT_ID('dbo.Stubbed') IS NULL EXEC ('CREATE VIEW dbo.Stubbed AS SELECT 1 AS Dummy')
GO
ALTER VIEW dbo.Stubbed AS SELECT A FROM dbo.Base
GO

-- expect: dbo.Swapped.X <- dbo.Base.B
-- expect: dbo.Copy.First <- dbo.Swapped.X
-- expect: dbo.Copy.Second <- dbo.Swapped.Y
-- expect: dbo.Stubbed.A <- dbo.Base.A
