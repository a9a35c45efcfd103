-- dialect: tsql
-- about: a document handle stands for the XML that it was prepared from

CREATE TABLE dbo.Inbox (Body xml)
CREATE TABLE dbo.Ordered (Sku int, Qty int)
GO
DECLARE @x xml, @h int
SELECT @x = Body FROM dbo.Inbox
EXEC sp_xml_preparedocument @h OUTPUT, @x
INSERT dbo.Ordered SELECT Sku, Qty FROM OPENXML(@h, '/o/l', 1) WITH (Sku int '@s', Qty int '@q')
EXEC sp_xml_removedocument @h

-- expect: dbo.Ordered.Sku <- dbo.Inbox.Body
-- expect: dbo.Ordered.Qty <- dbo.Inbox.Body
