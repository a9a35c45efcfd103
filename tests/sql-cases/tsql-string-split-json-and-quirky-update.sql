-- dialect: tsql
-- about: STRING_SPLIT, FOR JSON and an UPDATE that assigns a variable

CREATE TABLE dbo.Post (Id int, Tags varchar(200), Title varchar(20), Score int, Running int)
CREATE TABLE dbo.Peak (Score int)
GO
CREATE VIEW dbo.Tagged AS
SELECT p.Id, TRIM(value) AS Tag, (SELECT p.Title, p.Score FOR JSON PATH) AS Doc, CHOOSE(Id, Title, 'x') AS Pick
FROM dbo.Post p CROSS APPLY STRING_SPLIT(Tags, ',')
GO
DECLARE @sum int = 0
UPDATE dbo.Post SET @sum = Running = @sum + Score
INSERT dbo.Peak VALUES (@sum)

-- expect: dbo.Tagged.Tag <- dbo.Post.Tags
-- expect: dbo.Tagged.Doc <- dbo.Post.Title, dbo.Post.Score
-- expect: dbo.Tagged.Pick <- dbo.Post.Id, dbo.Post.Title
-- expect: dbo.Post.Running <- dbo.Post.Score
-- expect: dbo.Peak.Score <- dbo.Post.Score
