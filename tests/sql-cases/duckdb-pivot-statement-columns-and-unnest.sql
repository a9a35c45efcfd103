-- dialect: duckdb
-- about: the PIVOT and UNPIVOT statements, COLUMNS and unnest of a struct

CREATE TABLE city (name VARCHAR, yr INT, pop INT, area INT);
CREATE TABLE mon (id INT, jan INT, feb INT);
CREATE TABLE wide AS PIVOT city ON yr IN (2000, 2010) USING sum(pop) GROUP BY name;
CREATE TABLE tall AS UNPIVOT mon ON jan, feb INTO NAME month VALUE sales;
CREATE VIEW tops AS SELECT max(COLUMNS(* EXCLUDE (id))) FROM mon;
CREATE VIEW picked AS SELECT COLUMNS('^(pop|area)$') FROM city;
CREATE VIEW opened AS SELECT unnest(s) FROM (SELECT struct_pack(n := name, p := pop) AS s FROM city);

-- expect: wide.name <- city.name
-- expect: wide.2010 <- city.pop, ?city.yr
-- expect: tall.id <- mon.id
-- expect: tall.sales <- mon.jan, mon.feb
-- expect: tops.jan <- mon.jan
-- expect: tops.feb <- mon.feb
-- expect: picked.area <- city.area
-- expect: opened.p <- city.pop
