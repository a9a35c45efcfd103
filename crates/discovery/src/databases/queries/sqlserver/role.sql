SELECT DB_NAME(), CASE
    WHEN DB_NAME() = N'msdb' THEN 'jobs'
    WHEN DB_NAME() = N'SSISDB' THEN 'packages'
    WHEN COL_LENGTH(N'dbo.Catalog', N'LinkSourceID') IS NOT NULL THEN 'reports'
    WHEN COL_LENGTH(N'dbo.SessionData', N'SnapshotDataID') IS NOT NULL THEN 'report cache'
    ELSE 'objects' END
