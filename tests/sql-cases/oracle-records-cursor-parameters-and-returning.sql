-- dialect: oracle
-- about: a declared record type, a cursor with a parameter, RETURNING INTO and recursion without RECURSIVE

CREATE TABLE emp (id NUMBER, boss NUMBER, pay NUMBER, bonus NUMBER);
CREATE TABLE dept (id NUMBER, factor NUMBER);
CREATE TABLE paid (who NUMBER, amount NUMBER);
CREATE TABLE changed (pay NUMBER);
CREATE VIEW tree AS WITH t (id, root) AS (SELECT id, pay FROM emp UNION ALL SELECT e.boss, t.root FROM emp e JOIN t ON t.id = e.id) SELECT * FROM t;
DECLARE
    TYPE pair IS RECORD (k NUMBER, v NUMBER);
    p pair;
    n NUMBER;
    CURSOR c (f NUMBER) IS SELECT id, pay * f FROM emp;
BEGIN
    FOR d IN (SELECT factor FROM dept) LOOP
        OPEN c(d.factor);
        FETCH c INTO p;
        INSERT INTO paid VALUES (p.k, p.v);
        CLOSE c;
    END LOOP;
    UPDATE emp SET pay = bonus RETURNING pay INTO n;
    INSERT INTO changed VALUES (n);
END;
/

-- expect: paid.who <- emp.id
-- expect: paid.amount <- emp.pay, dept.factor
-- expect: changed.pay <- emp.pay, ?emp.bonus
-- expect: tree.id <- emp.id, emp.boss
-- expect: tree.root <- emp.pay
