-- dialect: postgres
-- about: a bound cursor with an argument fills a row that is returned field by field

CREATE TABLE s (a int, b int, c int);
CREATE TABLE t (x int, y int);
CREATE FUNCTION f(lim int) RETURNS SETOF t LANGUAGE plpgsql AS $f$
DECLARE cur CURSOR (m int) FOR SELECT a, b FROM s WHERE c > m; o t%ROWTYPE;
BEGIN
  <<rows>> FOR r IN cur(lim) LOOP
    CONTINUE rows WHEN r.a IS NULL;
    IF r.b < 0 THEN RAISE EXCEPTION 'bad %', r.b; END IF;
    o.y := r.a; o.x := r.b; RETURN NEXT o;
  END LOOP;
END $f$;
INSERT INTO t SELECT * FROM f(1);

-- expect: t.x <- s.b
-- expect: t.y <- s.a
-- influences: t <- s.c
