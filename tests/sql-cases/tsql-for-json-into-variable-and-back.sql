-- dialect: tsql
-- about: FOR JSON fills a variable, and JSON_MODIFY and PARSE use more columns

CREATE TABLE dbo.C (A int, B int, Txt varchar(9), Cul varchar(9))
CREATE TABLE dbo.O (Doc nvarchar(max), D date)
GO
DECLARE @j nvarchar(max) = (SELECT A AS 'x.a' FROM dbo.C FOR JSON PATH, WITHOUT_ARRAY_WRAPPER)
INSERT dbo.O SELECT JSON_MODIFY(@j, '$.b', B), TRY_PARSE(Txt AS date USING Cul) FROM dbo.C

-- expect: dbo.O.Doc <- dbo.C.A, dbo.C.B
-- expect: dbo.O.D <- dbo.C.Txt, dbo.C.Cul
