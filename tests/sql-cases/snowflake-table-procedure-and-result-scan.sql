-- dialect: snowflake
-- about: a procedure returns a table that is read by TABLE() and by RESULT_SCAN

CREATE TABLE s (a NUMBER, b NUMBER);
CREATE TABLE t1 (v NUMBER);
CREATE TABLE t2 (v NUMBER);
CREATE PROCEDURE pairs() RETURNS TABLE (x NUMBER, y NUMBER) LANGUAGE SQL AS $$
BEGIN
    LET res RESULTSET := (SELECT b, a FROM s);
    RETURN TABLE(res);
END $$;
INSERT INTO t1 SELECT x FROM TABLE(pairs());
CALL pairs();
INSERT INTO t2 SELECT $2 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));

-- expect: t1.v <- s.b
-- expect: t2.v <- s.a
