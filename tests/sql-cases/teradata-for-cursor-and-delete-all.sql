-- dialect: teradata
-- about: DEL ALL empties a volatile table, which a FOR loop then reads

CREATE MULTISET TABLE db.a (x INTEGER, y INTEGER) PRIMARY INDEX (x);
CREATE TABLE db.t (v INTEGER);
REPLACE PROCEDURE db.p ()
BEGIN
  CREATE VOLATILE TABLE w AS (SEL x AS n FROM db.a) WITH DATA ON COMMIT PRESERVE ROWS;
  DEL FROM w ALL;
  INS w SEL ZEROIFNULL(y) (INTEGER) FROM db.a QUALIFY RANK() OVER (ORDER BY x) = 1;
  FOR r AS c CURSOR FOR SEL n FROM w DO INS db.t (:r.n); END FOR;
END;

-- expect: db.t.v <- db.a.y
-- influences: db.t <- db.a.x
