-- dialect: tsql
-- about: nodes() shreds an XML column and an XML variable

CREATE TABLE dbo.Doc (Id int, Body xml, Header xml, value int)
CREATE TABLE dbo.Sender (Name varchar(40))
GO
CREATE VIEW dbo.Line AS
SELECT d.Id, l.n.value('@sku', 'varchar(20)') AS Sku, t.x.query('.').value('.', 'int') AS Tax, Header.exist('/h') AS HasHeader
FROM dbo.Doc d CROSS APPLY d.Body.nodes('/o/l') l(n) OUTER APPLY n.nodes('tax') AS t(x)
GO
DECLARE @x xml = (SELECT TOP 1 Header FROM dbo.Doc)
INSERT dbo.Sender SELECT c.value('.', 'varchar(40)') FROM @x.nodes('/h/from') h(c)

-- expect: dbo.Line.Sku <- dbo.Doc.Body
-- expect: dbo.Line.Tax <- dbo.Doc.Body
-- expect: dbo.Line.HasHeader <- dbo.Doc.Header
-- expect: dbo.Sender.Name <- dbo.Doc.Header
