-- dialect: tsql
-- about: a PIVOT in dynamic SQL makes a global temp table that is read after it

CREATE TABLE dbo.Mark (Pupil int, Term char(2), Score int)
CREATE TABLE dbo.Report (Pupil int, Gain int)
GO
DECLARE @cols nvarchar(99) = QUOTENAME('T1') + ',' + QUOTENAME('T2'), @s nvarchar(max)
SET @s = REPLACE(N'SELECT * INTO ##p FROM dbo.Mark PIVOT (MAX(Score) FOR Term IN ({c})) p', '{c}', @cols)
EXEC (@s)
INSERT dbo.Report SELECT Pupil, T2 - T1 FROM ##p

-- expect: dbo.Report.Pupil <- dbo.Mark.Pupil
-- expect: dbo.Report.Gain <- dbo.Mark.Score, ?dbo.Mark.Term
