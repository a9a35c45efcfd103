-- dialect: tsql
-- about: a procedure publishes whichever build it is given

CREATE TABLE dbo.S (A int, B int)
CREATE TABLE dbo.D (K int)
CREATE TABLE dbo.D_new (K int)
GO
CREATE PROC dbo.Pub @t sysname AS DECLARE @n sysname = @t + '_new', @o sysname = @t + '_old'
EXEC sp_rename @t, @o
EXEC sp_rename @n, @t
GO
INSERT dbo.D_new SELECT B FROM dbo.S
EXEC dbo.Pub 'D'

-- expect: dbo.D.K <- dbo.S.B, ?dbo.D_new.K
