-- dialect: tsql
-- about: DELETE TOP and UPDATE TOP leave the other rows of a temp table as they were

CREATE TABLE dbo.Job (JobID int, Cost money, Quote money)
CREATE TABLE dbo.Done (JobID int, Cost money)
CREATE TABLE dbo.Rest (JobID int, Cost money)
GO
SELECT JobID, Cost, Quote INTO #q FROM dbo.Job
DELETE TOP (1) FROM #q OUTPUT deleted.JobID, deleted.Cost INTO dbo.Done
UPDATE TOP (5) #q SET Cost = Quote
INSERT dbo.Rest SELECT JobID, Cost FROM #q

-- expect: dbo.Done.Cost <- dbo.Job.Cost
-- expect: dbo.Rest.JobID <- dbo.Job.JobID
-- expect: dbo.Rest.Cost <- dbo.Job.Cost, dbo.Job.Quote
