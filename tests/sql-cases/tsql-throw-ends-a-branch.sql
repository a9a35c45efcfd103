-- dialect: tsql
-- about: what a branch sets before THROW does not reach the code after it

CREATE TABLE dbo.Batch (Good varchar(9), Bad varchar(9))
CREATE TABLE dbo.Posted (Ref varchar(9))
GO
CREATE PROC dbo.Post @ok bit AS
DECLARE @ref varchar(9)
SELECT @ref = Good FROM dbo.Batch
IF @ok = 0 BEGIN SELECT @ref = Bad FROM dbo.Batch; THROW 50000, @ref, 1; END
INSERT dbo.Posted VALUES (@ref)
GO

-- expect: dbo.Posted.Ref <- dbo.Batch.Good
