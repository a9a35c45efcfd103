SELECT o.object_id, DB_NAME(), s.name, COALESCE(tt.name, o.name),
       CASE WHEN o.type IN ('U', 'ET') THEN 'table' WHEN o.type = 'V' THEN 'view' WHEN o.type = 'P' THEN 'procedure'
            WHEN o.type = 'TR' THEN 'trigger' WHEN o.type = 'SN' THEN 'synonym' WHEN o.type = 'TT' THEN 'type'
            ELSE 'function' END,
       CAST(e.value AS nvarchar(4000)),
       CASE WHEN o.type = 'SN'
            THEN CONCAT(N'CREATE SYNONYM ', QUOTENAME(s.name), N'.', QUOTENAME(o.name), N' FOR ',
                y.base_object_name COLLATE DATABASE_DEFAULT) COLLATE DATABASE_DEFAULT
            ELSE m.definition COLLATE DATABASE_DEFAULT END,
       CASE WHEN o.type = 'U' THEN 1 ELSE 0 END,
       (SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = o.object_id AND p.index_id < 2),
       NULL
FROM sys.objects o
LEFT JOIN sys.table_types tt ON tt.type_table_object_id = o.object_id
JOIN sys.schemas s ON s.schema_id = COALESCE(tt.schema_id, o.schema_id)
LEFT JOIN sys.sql_modules m ON m.object_id = o.object_id
LEFT JOIN sys.synonyms y ON y.object_id = o.object_id
LEFT JOIN sys.extended_properties e
    ON e.class = 1 AND e.major_id = o.object_id AND e.minor_id = 0 AND e.name = N'MS_Description'
WHERE (tt.name IS NOT NULL OR (o.is_ms_shipped = 0 AND o.type IN ('U', 'ET', 'V', 'P', 'FN', 'IF', 'TF', 'TR', 'SN')))
  -- Management Studio marks so what it adds for its diagrams.
  AND NOT EXISTS (SELECT 1 FROM sys.extended_properties x
      WHERE x.class = 1 AND x.major_id = o.object_id AND x.name = N'microsoft_database_tools_support')
