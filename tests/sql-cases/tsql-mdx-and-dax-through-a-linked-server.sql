-- dialect: tsql
-- about: queries of a cube and of a tabular model have the columns that are asked of them

CREATE TABLE dbo.Kpi (Amount money)
CREATE TABLE dbo.Colour (Name varchar(20))
CREATE TABLE dbo.Fresh (At datetime)
GO
INSERT dbo.Fresh SELECT LAST_DATA_UPDATE FROM OPENQUERY(Olap, 'SELECT [LAST_DATA_UPDATE] FROM $System.MDSCHEMA_CUBES')
INSERT dbo.Kpi SELECT "[Measures].[Net]" FROM OPENQUERY(Olap, 'SELECT {[Measures].[Net]} ON COLUMNS,
  NON EMPTY [Date].[Year].Members ON ROWS FROM [Sales Cube]')
INSERT dbo.Colour SELECT q.[Item[Colour]]] FROM OPENQUERY(Olap, 'EVALUATE VALUES(Item[Colour])') q

-- expect: dbo.Fresh.At <- MDSCHEMA_CUBES.LAST_DATA_UPDATE
-- expect: dbo.Kpi.Amount <- Sales Cube.[Measures].[Net]
-- expect: dbo.Colour.Name <- Model.Item[Colour]
-- reports: not-sql
