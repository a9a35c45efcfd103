-- dialect: postgres
-- about: PREPARE with a statement, and CALL with an INOUT argument

CREATE TABLE a (x int, y int, z int);
CREATE TABLE b (p int);
CREATE TABLE c (q int);
PREPARE fill (int) AS INSERT INTO b SELECT x + $1 FROM a;
EXECUTE fill(3);
CREATE PROCEDURE bump(INOUT v int) LANGUAGE plpgsql AS $$ BEGIN v := v + (SELECT max(z) FROM a); END $$;
DO $$ DECLARE n int; BEGIN SELECT y INTO STRICT n FROM a; CALL bump(n); EXECUTE format('INSERT INTO %I VALUES ($1)', 'c') USING n; END $$;

-- expect: b.p <- a.x
-- expect: c.q <- a.y, a.z
