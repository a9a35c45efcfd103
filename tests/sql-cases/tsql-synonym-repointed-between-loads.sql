-- dialect: tsql
-- about: a synonym is dropped and pointed at another table between two loads

CREATE TABLE dbo.A (V int)
CREATE TABLE dbo.B (W int)
CREATE TABLE dbo.X (V int)
CREATE TABLE dbo.Y (V int)
CREATE SYNONYM dbo.Cur FOR dbo.A
INSERT dbo.X SELECT * FROM dbo.Cur
DROP SYNONYM dbo.Cur
CREATE SYNONYM dbo.Cur FOR dbo.B
INSERT dbo.Y SELECT * FROM dbo.Cur

-- expect: dbo.X.V <- dbo.A.V
-- expect: dbo.Y.V <- dbo.B.W
