SELECT name, HAS_DBACCESS(name)
FROM sys.databases
WHERE name NOT IN (N'master', N'model', N'tempdb') AND source_database_id IS NULL AND is_distributor = 0
ORDER BY name
