-- dialect: snowflake
-- about: IDENTIFIER of a session variable, INSERT OVERWRITE of a temp table, and $n

CREATE TABLE a (x INT, y INT);
CREATE TABLE b (p INT, q INT);
CREATE TABLE c (m INT, n INT);
SET src = 'b';
CREATE TEMPORARY TABLE w AS SELECT * FROM a;
INSERT OVERWRITE INTO w SELECT $2, $1 FROM IDENTIFIER($src);
INSERT INTO c SELECT w.$1, y FROM w;

-- expect: c.m <- b.q
-- expect: c.n <- b.p
