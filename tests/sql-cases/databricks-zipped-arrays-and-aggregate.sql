-- dialect: databricks
-- about: arrays_zip keeps each array's elements apart, and aggregate has two lambdas

CREATE TABLE o (skus ARRAY<STRING>, qtys ARRAY<INT>, base INT, raw STRING);
CREATE VIEW v AS
SELECT z.skus AS sku, z.qtys AS qty, aggregate(o.qtys, base, (acc, raw) -> acc + raw, acc -> acc * 2) AS total, j.a
FROM o LATERAL VIEW explode(arrays_zip(skus, qtys)) e AS z LATERAL VIEW json_tuple(raw, 'a', 'b') j AS a, b;

-- expect: v.sku <- o.skus
-- expect: v.qty <- o.qtys
-- expect: v.total <- o.qtys, o.base
-- expect: v.a <- o.raw
