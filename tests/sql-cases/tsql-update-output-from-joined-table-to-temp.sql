-- dialect: tsql
-- about: OUTPUT of an update of a temp table gives its old and new values and a joined column

CREATE TABLE dbo.P (ID int, Old money, New money, Who int)
CREATE TABLE dbo.H (Was money, Now money, Who int)
GO
SELECT ID, Old AS Price INTO #p FROM dbo.P
UPDATE #p SET Price *= n.New OUTPUT deleted.Price, inserted.Price, n.Who INTO dbo.H FROM #p JOIN dbo.P n ON n.ID = #p.ID

-- expect: dbo.H.Was <- dbo.P.Old
-- expect: dbo.H.Now <- dbo.P.Old, dbo.P.New
-- expect: dbo.H.Who <- dbo.P.Who
