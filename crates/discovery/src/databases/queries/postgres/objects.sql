WITH schemas AS (
    SELECT oid, nspname FROM pg_namespace WHERE nspname <> 'information_schema' AND nspname !~ '^pg_'
), extended AS (
    SELECT classid, objid FROM pg_depend WHERE deptype = 'e'
), relations AS (
    -- A partition is read as part of its table.
    SELECT c.oid, c.relname, c.relkind, c.relhassubclass, c.relispopulated, s.oid AS schema, s.nspname
    FROM pg_class c JOIN schemas s ON s.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm', 'c') AND NOT c.relispartition
      AND ('pg_class'::regclass, c.oid) NOT IN (SELECT classid, objid FROM extended)
), stored AS (
    SELECT coalesce(pg_partition_root(oid)::oid, oid) AS oid, sum(greatest(reltuples, 0)::bigint) AS estimate,
           bool_and(relkind <> 'f') AS is_local,
           md5(string_agg(concat_ws(' ', oid, relfilenode, pg_stat_get_tuples_inserted(oid),
               pg_stat_get_tuples_updated(oid), pg_stat_get_tuples_deleted(oid)), ',' ORDER BY oid)) AS stamp
    FROM pg_class WHERE relkind IN ('r', 'm', 'f') GROUP BY 1
)
SELECT r.oid::text, current_database(), r.nspname, r.relname::text,
       CASE WHEN r.relkind IN ('v', 'm') THEN 'view' WHEN r.relkind = 'c' THEN 'type' ELSE 'table' END,
       obj_description(r.oid, 'pg_class'),
       CASE WHEN r.relkind IN ('v', 'm') THEN format(E'CREATE %sVIEW %I.%I AS\n%s',
           CASE r.relkind WHEN 'm' THEN 'MATERIALIZED ' END, r.nspname, r.relname, pg_get_viewdef(r.oid, true)) END,
       (r.relkind IN ('r', 'p', 'm') AND r.relispopulated AND has_schema_privilege(r.schema, 'USAGE'))::int,
       s.estimate,
       -- The counters start again with the server, stand still on a standby, and leave out tables that inherit.
       CASE WHEN s.is_local AND NOT pg_is_in_recovery() AND current_setting('track_counts')::boolean
             AND NOT (r.relkind = 'r' AND r.relhassubclass)
            THEN concat_ws(' ', s.stamp, pg_postmaster_start_time(),
                (SELECT stats_reset FROM pg_stat_database WHERE datname = current_database())) END
FROM relations r LEFT JOIN stored s ON s.oid = r.oid
UNION ALL
-- Overloads are one element.
SELECT NULL, current_database(), s.nspname, p.proname::text,
       CASE WHEN bool_and(p.prokind = 'p') THEN 'procedure' ELSE 'function' END,
       min(obj_description(p.oid, 'pg_proc')),
       string_agg(rtrim(pg_get_functiondef(p.oid), E'\n') || ';', E'\n\n'
           ORDER BY pg_get_function_identity_arguments(p.oid) COLLATE "C"),
       0, NULL, NULL
FROM pg_proc p JOIN schemas s ON s.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.prokind IN ('f', 'p') AND l.lanname NOT IN ('c', 'internal')
  AND ('pg_proc'::regclass, p.oid) NOT IN (SELECT classid, objid FROM extended)
GROUP BY s.nspname, p.proname
UNION ALL
-- A rule is read as a trigger, and may share its name with one.
SELECT NULL, current_database(), r.nspname, r.relname || '.' || t.name, 'trigger', NULL,
       string_agg(t.text, E'\n\n' ORDER BY t.text COLLATE "C"), 0, NULL, NULL
FROM (
    SELECT tgrelid AS relation, tgname AS name, pg_get_triggerdef(oid) || ';' AS text FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL
    SELECT ev_class, rulename, pg_get_ruledef(oid, true) FROM pg_rewrite WHERE rulename <> '_RETURN'
) t JOIN relations r ON r.oid = t.relation
GROUP BY r.nspname, r.relname, t.name
