-- dialect: mysql
-- about: a temporary table is truncated between loads, and user variables carry values

CREATE TABLE a (x INT);
CREATE TABLE b (y INT, z INT);
CREATE TABLE oa (v INT);
CREATE TABLE ob (v INT, w INT, run INT);
CREATE TEMPORARY TABLE t LIKE a;
INSERT t SELECT * FROM a;
INSERT oa TABLE t;
TRUNCATE t;
INSERT t (x) SELECT y FROM b;
SELECT MAX(z) FROM b INTO @top;
INSERT INTO ob SELECT x, @top, @run := @run + x FROM t, (SELECT @run := 0) r;

-- expect: oa.v <- a.x
-- expect: ob.v <- b.y
-- expect: ob.w <- b.z
-- expect: ob.run <- b.y
