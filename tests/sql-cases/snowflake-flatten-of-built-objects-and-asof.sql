-- dialect: snowflake
-- about: objects gathered in one CTE are flattened in the next, beside an ASOF join

CREATE TABLE line (ord INT, sku INT, qty INT, ts TIMESTAMP);
CREATE TABLE price (sku INT, ts TIMESTAMP, amt INT);
CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = w AS
WITH g AS (SELECT ord, ARRAY_AGG(OBJECT_CONSTRUCT('q', qty, 'a', amt)) ls
  FROM line l ASOF JOIN price p MATCH_CONDITION (l.ts >= p.ts) ON l.sku = p.sku GROUP BY ALL)
SELECT ord, f.value:q::INT AS q, f.value['a'] AS a FROM g, TABLE(FLATTEN(input => ls, outer => TRUE)) f;

-- expect: d.q <- line.qty
-- expect: d.a <- price.amt
-- influences: d <- line.ts, price.ts, price.sku
