-- Not those of views: asking for the columns of one that is broken would fail the whole query.
SELECT t.name, c.name, c.type, c.type, NULL, c.pk > 0, NULL, 1
FROM (SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL %') t, pragma_table_xinfo(t.name) c
ORDER BY t.name, c.cid
