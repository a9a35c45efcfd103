-- dialect: tsql
-- about: a name that two tables without DDL could have, and one that a defined table lacks, give no edge

CREATE TABLE dbo.Known (A int)
GO
CREATE VIEW dbo.Vague AS SELECT Amount, x.Id FROM ext.X x JOIN ext.Y y ON y.Id = x.Id
GO
CREATE VIEW dbo.Broken AS SELECT A, Missing FROM dbo.Known
GO

-- expect: dbo.Vague.Amount <-
-- expect: dbo.Vague.Id <- ext.X.Id
-- expect: dbo.Broken.A <- dbo.Known.A
-- expect: dbo.Broken.Missing <-
-- reports: ambiguous-column, unknown-column
