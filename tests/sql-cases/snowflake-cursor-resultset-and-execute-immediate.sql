-- dialect: snowflake
-- about: a FOR loop over a cursor, a RESULTSET and a statement built with ||

CREATE TABLE job (name VARCHAR, secs NUMBER, ok BOOLEAN);
CREATE TABLE slow (name VARCHAR);
CREATE TABLE mins (m NUMBER);
CREATE TABLE arch (name VARCHAR);
CREATE OR REPLACE PROCEDURE sweep(tbl VARCHAR) RETURNS NUMBER LANGUAGE SQL EXECUTE AS CALLER AS
DECLARE
    c1 CURSOR FOR SELECT name, secs FROM job WHERE NOT ok;
    res RESULTSET DEFAULT (SELECT secs / 60 AS m, name FROM job);
BEGIN
    FOR r IN c1 DO
        LET n VARCHAR := r.name;
        INSERT INTO slow VALUES (:n);
    END FOR;
    LET c2 CURSOR FOR res;
    FOR q IN c2 DO
        LET v := q.m;
        INSERT INTO mins SELECT :v;
    END FOR;
    EXECUTE IMMEDIATE 'INSERT INTO ' || :tbl || ' SELECT name FROM job';
    RETURN 1;
END;
CALL sweep('arch');

-- expect: slow.name <- job.name
-- expect: mins.m <- job.secs
-- expect: arch.name <- job.name
-- influences: slow <- job.ok
-- reports: dynamic-sql
