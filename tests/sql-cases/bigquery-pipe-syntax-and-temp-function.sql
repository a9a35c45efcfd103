-- dialect: bigquery
-- about: a pipe query with a templated temp function, into a tuple of variables

CREATE TABLE d.s (shop STRING, net INT64, tax INT64, void BOOL);
CREATE TABLE d.top (shop STRING, gross INT64);
DECLARE a STRING; DECLARE b INT64;
CREATE TEMP FUNCTION pair(x ANY TYPE, y ANY TYPE) AS (STRUCT(x + y AS total, y AS part));
SET (a, b) = (SELECT AS STRUCT shop, g FROM (FROM d.s |> WHERE NOT void |> EXTEND pair(net, tax).part AS t |> AGGREGATE SUM(t) AS g GROUP BY shop) LIMIT 1);
INSERT d.top VALUES (a, b);

-- expect: d.top.shop <- d.s.shop
-- expect: d.top.gross <- d.s.tax
