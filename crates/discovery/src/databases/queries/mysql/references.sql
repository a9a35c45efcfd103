SELECT CONCAT(HEX(table_schema), '.', HEX(table_name)), column_name,
       CONCAT_WS('.', referenced_table_schema, referenced_table_name, referenced_column_name)
FROM information_schema.key_column_usage
WHERE referenced_table_name IS NOT NULL AND table_schema = COALESCE(DATABASE(), table_schema)
