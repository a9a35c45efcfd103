-- dialect: tsql
-- about: WITH RESULT SETS renames by position, and a function's branches count as a CASE does

CREATE TABLE dbo.Score (Pupil int, Mark int, Bonus int)
CREATE TABLE dbo.Grade (Who int, Band varchar(9))
GO
CREATE FUNCTION dbo.Band (@m int, @unused int) RETURNS varchar(9) AS BEGIN
    DECLARE @band varchar(9) = 'fail'
    IF @m > 50 SET @band = 'pass'
    RETURN @band
END
GO
CREATE PROC dbo.Graded AS SELECT Pupil, dbo.Band(Mark, Bonus) FROM dbo.Score
GO
INSERT dbo.Grade EXEC dbo.Graded WITH RESULT SETS ((Band int, Who varchar(9)))

-- expect: dbo.Grade.Who <- dbo.Score.Pupil
-- expect: dbo.Grade.Band <- dbo.Score.Mark
