-- dialect: bigquery
-- about: an UPDATE sets a field, tables are copied, and a group is ordered into an array of structs

CREATE TABLE d.p (id INT64, addr STRUCT<city STRING, zip STRING>, kids ARRAY<STRUCT<n STRING, age INT64>>);
CREATE TABLE d.fix (id INT64, town STRING, at1 INT64);
UPDATE d.p SET addr.city = f.town FROM d.fix f WHERE f.id = p.id;
CREATE TABLE d.bak COPY d.p;
CREATE VIEW d.opened AS SELECT addr.*, k.* FROM d.p CROSS JOIN UNNEST(kids) k;
CREATE VIEW d.last AS SELECT top.town, ANY_VALUE(id HAVING MAX n) AS who
FROM (SELECT id, COUNT(at1) n, ARRAY_AGG(STRUCT(town, at1) LIMIT 1)[ORDINAL(1)] top FROM d.fix GROUP BY id) GROUP BY 1;

-- expect: d.p.addr <- d.fix.town, ?d.p.addr
-- expect: d.bak.kids <- d.p.kids
-- expect: d.opened.zip <- d.p.addr
-- expect: d.opened.age <- d.p.kids
-- expect: d.last.town <- d.fix.town
-- expect: d.last.who <- d.fix.id, d.fix.at1
