-- dialect: bigquery
-- about: PIVOT names, UNPIVOT order, a table function and WEEK(MONDAY)

CREATE TABLE d.sale (shop STRING, q STRING, amt INT64, sold DATE, monday INT64);
CREATE TABLE d.plan (shop STRING, q1 INT64, q2 INT64);
CREATE TABLE d.tall (shop STRING, amount INT64, quarter STRING);
CREATE TABLE FUNCTION d.since(cut DATE) AS SELECT shop, q, amt, DATE_TRUNC(sold, WEEK(MONDAY)) AS wk FROM d.sale WHERE sold > cut;
CREATE TABLE d.wide PARTITION BY wk CLUSTER BY shop OPTIONS (description = 'x') AS
SELECT * FROM d.since(DATE '2024-01-01') PIVOT (SUM(amt) AS total FOR q IN ('Q1', 'Q2'));
INSERT d.tall SELECT * FROM d.plan UNPIVOT (amount FOR quarter IN (q1, q2));

-- expect: d.wide.wk <- d.sale.sold
-- expect: d.wide.total_Q1 <- d.sale.amt, ?d.sale.q
-- expect: d.tall.amount <- d.plan.q1, d.plan.q2
-- expect: d.tall.quarter <- ?d.plan.q1, ?d.plan.q2
