SELECT k.parent_object_id, own.name, CONCAT(s.name, N'.', o.name, N'.', far.name)
FROM sys.foreign_key_columns k
JOIN sys.columns own ON own.object_id = k.parent_object_id AND own.column_id = k.parent_column_id
JOIN sys.columns far ON far.object_id = k.referenced_object_id AND far.column_id = k.referenced_column_id
JOIN sys.objects o ON o.object_id = k.referenced_object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
