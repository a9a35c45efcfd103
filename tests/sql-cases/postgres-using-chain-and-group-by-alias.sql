-- dialect: postgres
-- about: chained USING joins, a RIGHT join, and GROUP BY and ORDER BY by alias

CREATE TABLE a (x int, k int);
CREATE TABLE b (k int, m int, y int);
CREATE TABLE c (z int, m int);
CREATE VIEW chained (c1, c2, c3, c4, c5) AS SELECT * FROM a JOIN b USING (k) RIGHT JOIN c USING (m);
CREATE VIEW grouped AS SELECT x / 10 AS bucket, count(*) FILTER (WHERE k > 0) AS n FROM a GROUP BY bucket ORDER BY n LIMIT 3;
CREATE VIEW nested AS SELECT j.y FROM (a JOIN b USING (k)) j WHERE EXISTS (SELECT 1 FROM c WHERE z = x);

-- expect: chained.c1 <- c.m, ?b.m
-- expect: chained.c2 <- a.k, ?b.k
-- expect: chained.c3 <- a.x
-- expect: chained.c5 <- c.z
-- expect: grouped.n <- a.k
-- expect: nested.y <- b.y
-- influences: grouped <- a.x
-- influences: nested <- c.z, a.x
