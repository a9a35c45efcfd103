-- dialect: snowflake
-- about: aliases build on each other over a star that renames, into a multi-table insert

CREATE TABLE s (a INT, b INT, v VARIANT);
CREATE TABLE t1 (x INT); CREATE TABLE t2 (y INT);
INSERT OVERWRITE FIRST WHEN d > 0 THEN INTO t1 VALUES (d) ELSE INTO t2 (y) VALUES (e)
SELECT c + 1 AS a2, a2 * b AS d, v:k[0].n::INT AS e FROM (SELECT * RENAME a AS c FROM s AT (OFFSET => -60));

-- expect: t1.x <- s.a, s.b
-- expect: t2.y <- s.v
