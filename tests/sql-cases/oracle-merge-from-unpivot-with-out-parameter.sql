-- dialect: oracle
-- about: an OUT parameter feeds a MERGE from UNPIVOT

CREATE TABLE w (id NUMBER, q1 NUMBER, q2 NUMBER);
CREATE TABLE k (f NUMBER);
CREATE TABLE t (id NUMBER, v NUMBER);
CREATE OR REPLACE PACKAGE BODY p AS
  PROCEDURE g(o OUT NOCOPY k.f%TYPE) IS BEGIN SELECT f INTO o FROM k; EXCEPTION WHEN NO_DATA_FOUND THEN RAISE; END;
  PROCEDURE run IS m NUMBER;
  BEGIN
    g(o => m);
    MERGE /*+ APPEND */ INTO t USING (SELECT * FROM w UNPIVOT INCLUDE NULLS (v FOR q IN (q1 AS 1, q2 AS 2))) s ON (t.id = s.id)
    WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v * m);
  END;
END;
/

-- expect: t.id <- w.id
-- expect: t.v <- w.q1, w.q2, k.f
