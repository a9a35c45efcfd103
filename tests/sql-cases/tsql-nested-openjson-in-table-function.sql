-- dialect: tsql
-- about: OPENJSON within OPENJSON in a multi-statement function that is applied to two columns

CREATE TABLE dbo.Msg (Sent nvarchar(max), Got nvarchar(max))
GO
CREATE FUNCTION dbo.Lines (@j nvarchar(max)) RETURNS @t TABLE (Sku int, Qty int, Twice AS Qty * 2) AS
BEGIN
    INSERT @t SELECT l.Sku, l.Qty FROM OPENJSON(@j) WITH (ls nvarchar(max) '$.l' AS JSON) h CROSS APPLY OPENJSON(h.ls) WITH (Sku int, Qty int) l
    RETURN
END
GO
CREATE VIEW dbo.Diff AS SELECT a.Sku, b.Twice FROM dbo.Msg m CROSS APPLY dbo.Lines(m.Sent) a OUTER APPLY dbo.Lines(m.Got) b
GO

-- expect: dbo.Diff.Sku <- dbo.Msg.Sent
-- expect: dbo.Diff.Twice <- dbo.Msg.Got
