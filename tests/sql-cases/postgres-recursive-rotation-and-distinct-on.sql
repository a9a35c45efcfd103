-- dialect: postgres
-- about: a recursive CTE rotates its columns, so each ends up with every source

CREATE TABLE seed (a int, b int, c int, grp int, at date);
CREATE VIEW spun AS
WITH RECURSIVE r(x, y, z, n) AS (SELECT a, b, c, 1 FROM seed UNION ALL SELECT y, z, x, n + 1 FROM r WHERE n < 5)
SELECT x, n FROM r;
CREATE MATERIALIZED VIEW latest AS SELECT DISTINCT ON (grp) a AS grp2, percentile_cont(0.5) WITHIN GROUP (ORDER BY b) AS mid
FROM seed GROUP BY GROUPING SETS ((grp, a, at), ()) ORDER BY grp, at DESC WITH NO DATA;

-- expect: spun.x <- seed.a, seed.b, seed.c
-- expect: spun.n <-
-- expect: latest.grp2 <- seed.a
-- expect: latest.mid <- seed.b
-- influences: latest <- seed.grp, seed.at
