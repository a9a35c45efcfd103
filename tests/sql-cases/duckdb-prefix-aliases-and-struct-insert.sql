-- dialect: duckdb
-- about: prefix aliases, chained calls, a comprehension and struct_insert

CREATE TABLE p (name TEXT, xs INT[], lim INT, a INT, b INT);
CREATE VIEW v AS
SELECT loud: name.upper().trim(), big: [x FOR x IN xs IF x > lim], s: struct_insert({'a': a}, c := b), only_c: s.c, only_a: s.a FROM p;

-- expect: v.loud <- p.name
-- expect: v.big <- p.xs, p.lim
-- expect: v.only_c <- p.b
-- expect: v.only_a <- p.a
