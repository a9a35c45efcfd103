-- A virtual table needs its module, which this build may lack, so only its name is read.
SELECT CASE WHEN type <> 'trigger' THEN name END, NULL, NULL, name, type, NULL,
       CASE WHEN sql NOT LIKE 'CREATE VIRTUAL %' THEN sql END, type = 'table', NULL, NULL
FROM sqlite_master
WHERE type IN ('table', 'view', 'trigger') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
  AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
