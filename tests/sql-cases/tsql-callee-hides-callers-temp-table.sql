-- dialect: tsql
-- about: a called procedure makes its own #work, which is gone when it returns

CREATE TABLE dbo.A (X int)
CREATE TABLE dbo.B (Y int)
CREATE TABLE dbo.FromA (V int)
CREATE TABLE dbo.FromB (V int)
CREATE TABLE dbo.FromGlobal (V int)
GO
CREATE PROC dbo.Inner1 AS
SELECT Y AS V INTO #work FROM dbo.B
SELECT Y AS G INTO ##shared FROM dbo.B
INSERT dbo.FromB SELECT V FROM #work
GO
CREATE PROC dbo.Outer1 AS
SELECT X AS V INTO #work FROM dbo.A
EXEC dbo.Inner1
INSERT dbo.FromA SELECT V FROM #work
INSERT dbo.FromGlobal SELECT * FROM ##shared
GO

-- expect: dbo.FromA.V <- dbo.A.X
-- expect: dbo.FromB.V <- dbo.B.Y
-- expect: dbo.FromGlobal.V <- dbo.B.Y
