-- dialect: duckdb
-- about: a table macro over query_table, under an UNPIVOT statement

CREATE TABLE m (id INT, jan INT, feb INT);
CREATE MACRO everything(t) AS TABLE SELECT * FROM query_table(t);
CREATE TABLE long AS UNPIVOT (FROM everything('m')) ON COLUMNS(* EXCLUDE (id)) INTO NAME mon VALUE amt;

-- expect: long.id <- m.id
-- expect: long.amt <- m.jan, m.feb
-- reports: dynamic-sql
