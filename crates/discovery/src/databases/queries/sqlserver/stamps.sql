-- Truncating a table and switching a partition are not counted as updates, but change its rows or its date.
SELECT t.object_id,
       CONCAT(CONVERT(varchar(30), u.updated, 126), ' ', CONVERT(varchar(30), t.modify_date, 126), ' ',
           (SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = t.object_id AND p.index_id < 2))
FROM sys.tables t
JOIN (SELECT object_id, MAX(last_user_update) AS updated FROM sys.dm_db_index_usage_stats
      WHERE database_id = DB_ID() GROUP BY object_id) u ON u.object_id = t.object_id
-- A secondary replica does not count what it is sent.
WHERE u.updated IS NOT NULL AND DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_WRITE'
