SELECT id, db, NULL, name, sort, comment, text, has_rows, estimate, stamp
FROM (
    SELECT CONCAT(HEX(table_schema), '.', HEX(table_name)) AS id, table_schema AS db, table_name AS name,
           'table' AS sort, table_comment AS comment, NULL AS text,
           -- These engines fetch their rows from another server.
           COALESCE(engine, '') NOT IN ('FEDERATED', 'CONNECT', 'SPIDER') AS has_rows, table_rows AS estimate,
           -- The time is in whole seconds, so a recent one may yet hide a change.
           IF(update_time < NOW() - INTERVAL 1 SECOND, CONCAT(create_time, ' ', update_time), NULL) AS stamp
    FROM information_schema.tables WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
    UNION ALL
    SELECT CONCAT(HEX(table_schema), '.', HEX(table_name)), table_schema, table_name, 'view', NULL,
           CONCAT('CREATE VIEW `', REPLACE(table_name, '`', '``'), '` AS\n', NULLIF(view_definition, '')), 0, NULL, NULL
    FROM information_schema.views
    UNION ALL
    SELECT NULL, routine_schema, routine_name, LOWER(routine_type), routine_comment, NULL, 0, NULL, NULL
    FROM information_schema.routines WHERE routine_type IN ('PROCEDURE', 'FUNCTION')
    UNION ALL
    SELECT NULL, trigger_schema, trigger_name, 'trigger', NULL, NULL, 0, NULL, NULL
    FROM information_schema.triggers
) AS objects
WHERE db = COALESCE(DATABASE(), db) AND db NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
