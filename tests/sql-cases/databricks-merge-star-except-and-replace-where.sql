-- dialect: databricks
-- about: MERGE with a star EXCEPT, and INSERT REPLACE WHERE

CREATE TABLE s (v INT, k INT, w INT, op STRING);
CREATE TABLE t (k INT, v INT, w INT);
CREATE TABLE u (a INT, b INT, c INT);
CACHE TABLE c AS SELECT * EXCEPT (op) FROM s WHERE op <> 'D';
MERGE WITH SCHEMA EVOLUTION INTO t USING c ON t.k = c.k WHEN MATCHED THEN UPDATE SET * EXCEPT (w) WHEN NOT MATCHED BY SOURCE THEN DELETE;
INSERT INTO u REPLACE WHERE a > 0 SELECT * FROM c;

-- expect: t.v <- s.v
-- expect: t.w <-
-- expect: u.a <- s.v
-- expect: u.c <- s.w
-- influences: u <- s.op
