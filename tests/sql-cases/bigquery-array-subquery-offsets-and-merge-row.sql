-- dialect: bigquery
-- about: an array of structs is rebuilt, indexed and merged as a row

CREATE TABLE d.s (id INT64, xs ARRAY<INT64>, m INT64);
CREATE TABLE d.t (id INT64, v INT64);
MERGE d.t USING (SELECT id, ARRAY(SELECT AS STRUCT x, m AS y FROM UNNEST(xs) x WITH OFFSET o ORDER BY o)[SAFE_OFFSET(0)].y FROM d.s) ON FALSE
WHEN NOT MATCHED THEN INSERT ROW;

-- expect: d.t.id <- d.s.id
-- expect: d.t.v <- d.s.m, ?d.s.xs
