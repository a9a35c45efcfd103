-- dialect: oracle
-- about: a ref cursor comes out of a procedure, a local function changes it and a synonym takes it

CREATE TABLE hr.person (id NUMBER, name VARCHAR2(9), title VARCHAR2(9));
CREATE TABLE dw.badge (text VARCHAR2(20), ref NUMBER);
CREATE PUBLIC SYNONYM badges FOR dw.badge;
CREATE PROCEDURE people(p_out OUT SYS_REFCURSOR) AS BEGIN OPEN p_out FOR 'SELECT id, name, title FROM hr.person'; END;
/
DECLARE
    c SYS_REFCURSOR;
    v_id NUMBER; v_name VARCHAR2(9); v_title VARCHAR2(9);
    FUNCTION shout(t VARCHAR2) RETURN VARCHAR2 IS BEGIN RETURN UPPER(t) || v_title; END;
BEGIN
    people(c);
    FETCH c INTO v_id, v_name, v_title;
    v_name := shout(v_name);
    EXECUTE IMMEDIATE 'INSERT INTO badges (ref, text) VALUES (:b, :a)' USING v_id, v_name;
END;
/

-- expect: dw.badge.text <- hr.person.name, hr.person.title
-- expect: dw.badge.ref <- hr.person.id
