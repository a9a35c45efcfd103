SELECT c.object_id, c.name,
       CONCAT(b.name, CASE
           WHEN b.name IN ('varchar', 'nvarchar', 'varbinary') AND c.max_length = -1 THEN '(max)'
           WHEN b.name IN ('char', 'varchar', 'binary', 'varbinary') THEN CONCAT('(', c.max_length, ')')
           WHEN b.name IN ('nchar', 'nvarchar') THEN CONCAT('(', c.max_length / 2, ')')
           WHEN b.name IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
           WHEN b.name IN ('time', 'datetime2', 'datetimeoffset') THEN CONCAT('(', c.scale, ')') END),
       b.name,
       CAST(e.value AS nvarchar(4000)),
       CASE WHEN EXISTS (SELECT 1 FROM sys.indexes i
           JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
           WHERE i.object_id = c.object_id AND i.is_primary_key = 1 AND k.column_id = c.column_id AND k.key_ordinal > 0)
           THEN 1 ELSE 0 END,
       CASE WHEN f.definition IS NOT NULL THEN N'AS ' + f.definition
            WHEN c.is_identity = 1 THEN N'IDENTITY'
            WHEN COLUMNPROPERTY(c.object_id, c.name, 'IsHidden') = 1 THEN N'HIDDEN'
            WHEN COLUMNPROPERTY(c.object_id, c.name, 'GeneratedAlwaysType') = 1 THEN N'GENERATED ALWAYS AS ROW START'
            WHEN COLUMNPROPERTY(c.object_id, c.name, 'GeneratedAlwaysType') = 2 THEN N'GENERATED ALWAYS AS ROW END' END,
       HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(o.schema_id)) + N'.' + QUOTENAME(o.name), 'OBJECT', 'SELECT',
           c.name, 'COLUMN')
FROM sys.columns c
JOIN sys.objects o ON o.object_id = c.object_id
-- An alias goes by the type that it stands for. The spatial types and hierarchyid share the system type 240.
LEFT JOIN sys.types b ON b.user_type_id = CASE WHEN c.system_type_id = 240 THEN c.user_type_id ELSE c.system_type_id END
LEFT JOIN sys.computed_columns f ON f.object_id = c.object_id AND f.column_id = c.column_id
LEFT JOIN sys.extended_properties e
    ON e.class = 1 AND e.major_id = c.object_id AND e.minor_id = c.column_id AND e.name = N'MS_Description'
WHERE o.type IN ('U', 'ET', 'V', 'TT')
ORDER BY c.object_id, c.column_id
