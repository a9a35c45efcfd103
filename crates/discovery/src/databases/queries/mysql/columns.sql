SELECT CONCAT(HEX(table_schema), '.', HEX(table_name)), column_name, column_type, data_type, column_comment,
       column_key = 'PRI',
       CONCAT_WS(' ',
           -- MySQL escapes each quote and backslash of a formula, and the row times of MariaDB have no formula.
           IF(generation_expression NOT IN ('', 'ROW START', 'ROW END'),
               CONCAT('GENERATED ALWAYS AS (',
                   IF(VERSION() LIKE '%MariaDB%', generation_expression,
                       REPLACE(REPLACE(generation_expression, '\\''', ''''), '\\\\', '\\')), ')'),
               NULL),
           IF(extra LIKE '%INVISIBLE%', 'INVISIBLE', NULL)),
       privileges LIKE '%select%'
FROM information_schema.columns
WHERE table_schema = COALESCE(DATABASE(), table_schema)
  AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
ORDER BY ordinal_position
