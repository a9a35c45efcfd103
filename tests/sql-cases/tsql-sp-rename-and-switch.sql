-- dialect: tsql
-- about: one build is published by sp_rename and another by ALTER TABLE ... SWITCH

CREATE TABLE dbo.Feed (Code int, Title varchar(20), Ok bit)
CREATE TABLE dbo.Dim (Id int, Name varchar(20))
CREATE TABLE dbo.Fact (Id int)
CREATE TABLE dbo.Fact_Stage (Id int)
GO
SELECT Code AS Id, UPPER(Title) AS Name INTO dbo.Dim_New FROM dbo.Feed WHERE Ok = 1
EXEC sp_rename 'dbo.Dim', 'Dim_Old'
EXEC sp_rename @objname = N'dbo.Dim_New', @newname = N'Dim'
DROP TABLE dbo.Dim_Old
INSERT dbo.Fact_Stage SELECT Code FROM dbo.Feed
ALTER TABLE dbo.Fact_Stage SWITCH TO dbo.Fact

-- expect: dbo.Dim.Id <- dbo.Feed.Code, ?dbo.Dim_New.Id
-- expect: dbo.Dim.Name <- dbo.Feed.Title, ?dbo.Dim_New.Name
-- expect: dbo.Fact.Id <- dbo.Feed.Code, ?dbo.Fact_Stage.Id
-- influences: dbo.Dim <- dbo.Feed.Ok
