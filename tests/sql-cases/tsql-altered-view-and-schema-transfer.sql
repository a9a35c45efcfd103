-- dialect: tsql
-- about: ALTER VIEW replaces a stub, and a build is moved into another schema

CREATE TABLE src.Item (Code int, Label varchar(9), Old varchar(9))
CREATE TABLE build.Item (Code int, Label varchar(9))
GO
CREATE VIEW dbo.Items AS SELECT Old AS Label FROM src.Item
GO
ALTER VIEW dbo.Items AS SELECT Code, Label FROM src.Item
GO
INSERT build.Item SELECT * FROM dbo.Items
ALTER SCHEMA live TRANSFER build.Item

-- expect: dbo.Items.Label <- src.Item.Label
-- expect: live.Item.Label <- dbo.Items.Label, ?build.Item.Label
