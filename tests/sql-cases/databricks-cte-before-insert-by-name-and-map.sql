-- dialect: databricks
-- about: a map is exploded in a CTE before INSERT BY NAME

CREATE TABLE s (id INT, m MAP<STRING, INT>, z INT) USING DELTA;
CREATE TABLE t (val INT, id INT, k STRING) PARTITIONED BY (k);
WITH e AS (SELECT * EXCEPT (m, z), explode(m) AS (k, val) FROM s) INSERT INTO t BY NAME SELECT * FROM e DISTRIBUTE BY k;

-- expect: t.val <- s.m
-- expect: t.id <- s.id
-- expect: t.k <- s.m
