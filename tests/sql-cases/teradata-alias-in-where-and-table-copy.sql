-- dialect: teradata
-- about: an alias is used before it is given and in WHERE, a table is copied, and an UPDATE joins without FROM

CREATE TABLE d.sale (id INTEGER, gross INTEGER, tax INTEGER, region INTEGER);
CREATE TABLE d.area (id INTEGER, code INTEGER);
CREATE TABLE d.bak AS d.sale WITH DATA;
CREATE TABLE d.shell AS d.sale WITH NO DATA;
REPLACE VIEW d.v AS SEL TOP 5 net / 2 AS half, gross - tax AS net, id MOD 2 AS odd FROM d.sale WHERE net > 0;
UPDATE d.sale SET region = d.area.code WHERE d.area.id = d.sale.id;

-- expect: d.bak.tax <- d.sale.tax
-- expect: d.shell.tax <-
-- expect: d.v.half <- d.sale.gross, d.sale.tax
-- expect: d.v.odd <- d.sale.id
-- expect: d.sale.region <- d.area.code
-- influences: d.v <- d.sale.gross, d.sale.tax
