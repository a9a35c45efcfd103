-- dialect: databricks
-- about: a temporary view is replaced between two loads, and partition columns come last

CREATE TABLE a (k INT, q STRING, v INT);
CREATE TABLE b (k INT, w INT);
CREATE TABLE t1 (x INT, y INT) PARTITIONED BY (k INT);
CREATE TABLE t2 (x INT, k INT);
CREATE OR REPLACE TEMP VIEW cur AS SELECT * FROM a PIVOT (sum(v) AS s FOR q IN ('one' AS x, 'two' AS y));
INSERT INTO t1 PARTITION (k) SELECT x, y, k FROM cur;
CREATE OR REPLACE TEMP VIEW cur (x, k) AS SELECT w, k FROM b;
INSERT INTO t2 TABLE cur;

-- expect: t1.x <- a.v, ?a.q
-- expect: t1.k <- a.k
-- expect: t2.x <- b.w
-- expect: t2.k <- b.k
