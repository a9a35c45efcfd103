-- dialect: redshift
-- about: a procedure builds a temp table by EXECUTE, with a lateral alias

CREATE TABLE sale (net INT, tax INT, yr INT);
CREATE TABLE fact (gross INT, half INT);
CREATE PROCEDURE build(tbl VARCHAR(60)) AS $$
BEGIN
  EXECUTE 'CREATE TEMP TABLE w AS SELECT net + tax AS g, g / 2 AS h FROM ' || quote_ident(tbl) || ' WHERE yr > 2000';
  INSERT INTO fact (SELECT * FROM w);
END $$ LANGUAGE plpgsql;
CALL build('sale');

-- expect: fact.gross <- sale.net, sale.tax
-- expect: fact.half <- sale.net, sale.tax
-- influences: fact <- sale.yr
-- reports: dynamic-sql
