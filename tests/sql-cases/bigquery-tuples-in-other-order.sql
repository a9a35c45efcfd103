-- dialect: bigquery
-- about: tuples of the same columns in another order

CREATE TABLE d.s (a INT64, b INT64);
CREATE TABLE d.t (r STRUCT<x INT64, y INT64>);
CREATE TEMP FUNCTION f(p STRUCT<x INT64, y INT64>) AS (p.y);
CREATE TABLE d.o AS SELECT f((a, b)) u, f(STRUCT(b, a)) w, CAST(STRUCT(a, b) AS STRUCT<b INT64, a INT64>).a z FROM d.s;

-- expect: d.o.u <- d.s.b
-- expect: d.o.w <- d.s.a
-- expect: d.o.z <- d.s.b
