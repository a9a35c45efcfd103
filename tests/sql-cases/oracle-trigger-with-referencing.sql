-- dialect: oracle
-- about: row triggers read :NEW and :OLD, also under other names, and fill a column by SELECT INTO

CREATE TABLE staff (id NUMBER, pay NUMBER, dept NUMBER, dept_name VARCHAR2(9), yearly NUMBER GENERATED ALWAYS AS (pay * 12) VIRTUAL);
CREATE TABLE dept (id NUMBER, name VARCHAR2(9));
CREATE TABLE raise_log (who NUMBER, rise NUMBER);
CREATE OR REPLACE TRIGGER trg_log AFTER UPDATE OF pay ON staff REFERENCING NEW AS n OLD AS o FOR EACH ROW WHEN (n.dept > 0)
BEGIN
    INSERT INTO raise_log VALUES (:o.id, :n.pay - :o.pay);
END;
/
CREATE OR REPLACE TRIGGER trg_name BEFORE INSERT ON staff FOR EACH ROW
BEGIN
    SELECT name INTO :NEW.dept_name FROM dept WHERE id = :NEW.dept;
END;
/

-- expect: raise_log.who <- staff.id
-- expect: raise_log.rise <- staff.pay
-- expect: staff.dept_name <- dept.name, ?dept.id, ?staff.dept
-- expect: staff.yearly <- staff.pay
-- influences: raise_log <- staff.dept
