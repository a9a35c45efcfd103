-- dialect: oracle
-- about: PIVOT with two aggregates, UNPIVOT of column pairs, KEEP and MINUS

CREATE TABLE sale (shop NUMBER, qtr VARCHAR2(2), amt NUMBER, qty NUMBER);
CREATE TABLE plan (shop NUMBER, a1 NUMBER, q1 NUMBER, a2 NUMBER, q2 NUMBER);
CREATE VIEW wide AS SELECT * FROM sale PIVOT (SUM(amt) AS amt, MAX(qty) AS qty FOR qtr IN ('Q1' AS q1, 'Q2' AS q2));
CREATE VIEW tall AS SELECT * FROM plan UNPIVOT INCLUDE NULLS ((amt, qty) FOR half IN ((a1, q1) AS 'H1', (a2, q2) AS 'H2'));
CREATE VIEW best (amt) AS SELECT MAX(amt) KEEP (DENSE_RANK LAST ORDER BY qty) FROM sale MINUS SELECT a1 FROM plan WITH READ ONLY;

-- expect: wide.shop <- sale.shop
-- expect: wide.q1_amt <- sale.amt, ?sale.qtr
-- expect: wide.q2_qty <- sale.qty, ?sale.qtr
-- expect: tall.amt <- plan.a1, plan.a2
-- expect: tall.qty <- plan.q1, plan.q2
-- expect: best.amt <- sale.amt, sale.qty
