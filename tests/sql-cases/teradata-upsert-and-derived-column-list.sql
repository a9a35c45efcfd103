-- dialect: teradata
-- about: UPDATE ... ELSE INSERT, a global temporary table, a recursive view and a derived table's column list

CREATE TABLE d.s (k INTEGER, v INTEGER, up INTEGER);
CREATE GLOBAL TEMPORARY TABLE d.g (k INTEGER, v INTEGER) ON COMMIT PRESERVE ROWS;
CREATE TABLE d.t (k INTEGER, v INTEGER);
INS d.g SEL a, b FROM (SEL v, k FROM d.s) x (b, a);
DEL d.t ALL;
INS d.t SEL * FROM d.g;
CREATE RECURSIVE VIEW d.r (k, v) AS (SEL k, v FROM d.s UNION ALL SEL s.up, r.v FROM d.s, r WHERE s.k = r.k);

-- expect: d.t.k <- d.s.k
-- expect: d.t.v <- d.s.v
-- expect: d.r.k <- d.s.k, d.s.up
-- expect: d.r.v <- d.s.v
