-- dialect: bigquery
-- about: UNNEST of an array whose first struct names the fields

CREATE TABLE d.s (a INT64, b INT64, c INT64, e INT64);
CREATE VIEW d.v AS SELECT m.x, m.y, n.q FROM d.s, UNNEST([STRUCT(a AS x, b AS y), (c, e)]) m, UNNEST(ARRAY<STRUCT<p INT64, q INT64>>[(a, b), (b, c)]) n;

-- expect: d.v.x <- d.s.a, d.s.c
-- expect: d.v.y <- d.s.b, d.s.e
-- expect: d.v.q <- d.s.b, d.s.c
