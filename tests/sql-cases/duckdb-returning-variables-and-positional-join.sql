-- dialect: duckdb
-- about: a session variable, a list of structs, a POSITIONAL join and UPDATE ... FROM

CREATE TABLE a (x INT, y INT);
CREATE TABLE b (z INT, w INT);
SET VARIABLE top = (SELECT max(w) FROM b);
CREATE TABLE c AS SELECT x + getvariable('top') AS s, z, ([{'p': x, 'q': y}])[1].q AS q, list_reduce([x, z], (m, y) -> m + y) AS r FROM a POSITIONAL JOIN b;
CREATE VIEW u AS SELECT t.e.p FROM a, unnest([{'p': y, 'q': x}]) t(e);
UPDATE b SET z = y FROM a WHERE x = w;

-- expect: c.s <- a.x, b.w
-- expect: c.q <- a.y
-- expect: c.r <- a.x, b.z
-- expect: u.p <- a.y
-- expect: b.z <- a.y
