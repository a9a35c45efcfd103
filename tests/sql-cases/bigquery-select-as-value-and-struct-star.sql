-- dialect: bigquery
-- about: SELECT AS VALUE, a typed STRUCT, and the star of a built struct

CREATE TABLE d.o (id INT64, a INT64, b INT64, items ARRAY<STRUCT<sku STRING, n INT64>>);
CREATE VIEW d.v AS
WITH x AS (SELECT AS VALUE STRUCT<p INT64, q INT64>(a, b) FROM d.o),
     y AS (SELECT STRUCT(id AS k, (SELECT SUM(n) FROM UNNEST(items)) AS total) AS s FROM d.o)
SELECT x.q, s.* EXCEPT (k) FROM x, y;

-- expect: d.v.q <- d.o.b
-- expect: d.v.total <- d.o.items
