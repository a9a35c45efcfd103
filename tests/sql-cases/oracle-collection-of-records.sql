-- dialect: oracle
-- about: fields of an indexed collection are set one by one and read by index

CREATE TABLE emp (id NUMBER, sal NUMBER, comm NUMBER);
CREATE TABLE slip (id NUMBER, pay NUMBER);
DECLARE
  TYPE r IS RECORD (id NUMBER, pay NUMBER);
  TYPE t IS TABLE OF r INDEX BY PLS_INTEGER;
  a t; n PLS_INTEGER := 0;
BEGIN
  FOR e IN (SELECT * FROM emp) LOOP
    n := n + 1;
    a(n).id := e.id;
    a(n).pay := e.sal + NVL(e.comm, 0);
  END LOOP;
  FORALL i IN 1 .. a.COUNT INSERT INTO slip (pay, id) VALUES (a(i).pay, a(i).id);
END;
/

-- expect: slip.id <- emp.id
-- expect: slip.pay <- emp.sal, emp.comm
