-- dialect: tsql
-- about: the far side of EXCEPT only decides rows, and ORDER BY uses an alias

CREATE TABLE dbo.A (X int, Z int)
CREATE TABLE dbo.B (Y int)
CREATE TABLE dbo.C (W int)
GO
CREATE VIEW dbo.Only AS SELECT X FROM dbo.A INTERSECT SELECT W FROM dbo.C EXCEPT SELECT Y FROM dbo.B
GO
CREATE VIEW dbo.Top3 AS SELECT TOP 3 Z AS X, STRING_AGG(X, ',') WITHIN GROUP (ORDER BY X) AS L FROM dbo.A GROUP BY Z ORDER BY X
GO

-- expect: dbo.Only.X <- dbo.A.X, dbo.C.W
-- expect: dbo.Top3.X <- dbo.A.Z
-- expect: dbo.Top3.L <- dbo.A.X
-- influences: dbo.Only <- dbo.B.Y
