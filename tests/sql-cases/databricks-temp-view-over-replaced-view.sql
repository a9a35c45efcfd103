-- dialect: databricks
-- about: a temp view reads another by name, which is then replaced

CREATE TABLE a (x INT); CREATE TABLE b (y INT); CREATE TABLE t (v INT);
CREATE TEMP VIEW base AS SELECT x AS n FROM a;
CREATE TEMP VIEW top AS SELECT n * 2 AS v FROM base;
CREATE OR REPLACE TEMP VIEW base AS SELECT y AS n FROM b;
INSERT INTO t REPLACE WHERE v > 0 SELECT v FROM top;

-- expect: t.v <- b.y
