-- dialect: duckdb
-- about: scalar and table macros, and a USING column that stays where the left table has it

CREATE TABLE l (a INT, k INT, b INT);
CREATE TABLE r (c INT, k INT);
CREATE TABLE o (p INT, q INT, s INT, t INT);
CREATE MACRO pick(x, y, z := 0) AS y + z;
CREATE MACRO scaled(f) AS TABLE SELECT c * f AS big FROM r;
INSERT INTO o SELECT * FROM l JOIN r USING (k);
CREATE VIEW v AS SELECT pick(a, b, z := k) AS m, big, a.abs().sqrt() AS chained FROM l, scaled(l.a);

-- expect: o.p <- l.a
-- expect: o.q <- l.k, ?r.k
-- expect: o.s <- l.b
-- expect: o.t <- r.c
-- expect: v.m <- l.b, l.k
-- expect: v.big <- r.c, l.a
-- expect: v.chained <- l.a
