-- dialect: tsql
-- about: USE in dynamic SQL does not outlast it, and quotes are doubled twice

USE One
CREATE TABLE dbo.S (V int) CREATE TABLE dbo.T (V int) CREATE TABLE dbo.U (V int)
GO
USE Two
CREATE TABLE dbo.S (V int) CREATE TABLE dbo.T (V int)
GO
EXEC ('USE One; EXEC (''INSERT T SELECT V FROM S WHERE ''''a'''' = ''''a'''''')')
INSERT T SELECT V FROM S
INSERT One..U SELECT Two.dbo.S.V FROM S

-- expect: One.dbo.T.V <- One.dbo.S.V
-- expect: Two.dbo.T.V <- Two.dbo.S.V
-- expect: One.dbo.U.V <- Two.dbo.S.V
