-- dialect: postgres
-- about: LATERAL VALUES, an ordered-set aggregate, slices and a materialized view with a column list

CREATE TABLE s (k int, a int, b int, arr int[], i int);
CREATE MATERIALIZED VIEW m (p, q, r) AS
SELECT GROUPING(k), percentile_cont(0.5) WITHIN GROUP (ORDER BY v.n), max((arr[i:2])[1])
FROM s CROSS JOIN LATERAL (VALUES (a), (b)) v(n) GROUP BY ROLLUP (k) WITH NO DATA;

-- expect: m.p <- s.k
-- expect: m.q <- s.a, s.b
-- expect: m.r <- s.arr, s.i
