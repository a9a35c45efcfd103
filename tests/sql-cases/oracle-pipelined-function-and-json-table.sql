-- dialect: oracle
-- about: a pipelined function, JSON_TABLE, XMLTABLE and a database link

CREATE TABLE msg (id NUMBER, js CLOB, xm XMLTYPE, n NUMBER);
CREATE FUNCTION doubled RETURN num_list PIPELINED IS
BEGIN
    FOR r IN (SELECT n FROM msg) LOOP PIPE ROW (r.n * 2); END LOOP;
    RETURN;
END;
/
CREATE VIEW v AS
SELECT j.sku, x.city, d.column_value AS twice, r.code, (SELECT SYSDATE FROM dual) AS today
FROM msg m,
     JSON_TABLE(m.js, '$' COLUMNS (NESTED PATH '$.l[*]' COLUMNS (sku VARCHAR2(9) PATH '$.s'))) j,
     XMLTABLE('/a' PASSING m.xm COLUMNS city VARCHAR2(9) PATH 'c') x,
     TABLE(doubled()) d, erp.codes@prod r;

-- expect: v.sku <- msg.js
-- expect: v.city <- msg.xm
-- expect: v.twice <- msg.n
-- expect: v.code <- erp.codes.code
-- expect: v.today <-
