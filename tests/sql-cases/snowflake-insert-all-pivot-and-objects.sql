-- dialect: snowflake
-- about: a multi-table insert, a PIVOT with a column list, and an object built and read again

CREATE TABLE sale (emp NUMBER, month VARCHAR, amt NUMBER);
CREATE TABLE t_hi (e NUMBER, a NUMBER);
CREATE TABLE t_lo (a NUMBER);
INSERT OVERWRITE ALL WHEN amt > 9 THEN INTO t_hi ELSE INTO t_lo VALUES (amt * 2) SELECT emp, amt FROM sale;
CREATE VIEW wide AS SELECT * FROM sale PIVOT (SUM(amt) FOR month IN ('JAN', 'FEB')) AS p (who, jan, feb);
CREATE VIEW raw_names AS SELECT "'JAN'" AS j FROM sale PIVOT (SUM(amt) FOR month IN ('JAN', 'FEB'));
CREATE DYNAMIC TABLE obj TARGET_LAG = '1 minute' WAREHOUSE = w AS
SELECT o:e::NUMBER AS e, o['a'] AS a, DATE_TRUNC(month, CURRENT_DATE) AS m, IFF(amt > 0, emp, 0) AS k
FROM (SELECT OBJECT_CONSTRUCT('e', emp, 'a', amt) AS o, * FROM sale);

-- expect: t_hi.e <- sale.emp
-- expect: t_lo.a <- sale.amt
-- expect: wide.who <- sale.emp
-- expect: wide.feb <- sale.amt, ?sale.month
-- expect: raw_names.j <- sale.amt, ?sale.month
-- expect: obj.e <- sale.emp
-- expect: obj.a <- sale.amt
-- expect: obj.m <-
-- expect: obj.k <- sale.amt, sale.emp
