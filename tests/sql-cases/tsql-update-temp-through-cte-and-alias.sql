-- dialect: tsql
-- about: an update of every row, through a CTE or an alias, overwrites

CREATE TABLE dbo.Run (Runner int, Secs int, Bib int, Lane int)
CREATE TABLE dbo.Result (Place int, Lane int)
GO
SELECT Runner, Secs, Bib AS Place, Lane, Bib INTO #r FROM dbo.Run
;WITH o AS (SELECT Place, ROW_NUMBER() OVER (ORDER BY Secs) AS n FROM #r) UPDATE o SET Place = n
UPDATE r SET r.Lane = r.Runner % 8 FROM #r AS r
INSERT dbo.Result SELECT Place, Lane FROM #r

-- expect: dbo.Result.Place <- dbo.Run.Secs
-- expect: dbo.Result.Lane <- dbo.Run.Runner
