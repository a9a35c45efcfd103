-- dialect: snowflake
-- about: CALL INTO, LET and a bound variable in a MERGE

CREATE TABLE cfg (mult INT, other INT);
CREATE TABLE s (k INT, v INT);
CREATE TABLE t (k INT, v INT);
CREATE PROCEDURE m() RETURNS INT LANGUAGE SQL AS $$ DECLARE r INT; BEGIN SELECT mult INTO :r FROM cfg; RETURN r; END $$;
EXECUTE IMMEDIATE $$
DECLARE f INT;
BEGIN
  CALL m() INTO :f;
  LET g := f + 1;
  MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = s.v * :g;
END $$;

-- expect: t.v <- s.v, cfg.mult
