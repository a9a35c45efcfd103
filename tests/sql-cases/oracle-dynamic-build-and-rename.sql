-- dialect: oracle
-- about: a build made and renamed by EXECUTE IMMEDIATE

CREATE TABLE s (a NUMBER);
CREATE TABLE t (k NUMBER);
CREATE PROCEDURE p AS BEGIN
EXECUTE IMMEDIATE 'CREATE TABLE t_new AS SELECT a k FROM s';
EXECUTE IMMEDIATE 'DROP TABLE t PURGE';
EXECUTE IMMEDIATE 'RENAME t_new TO t';
END;
/

-- expect: t.k <- s.a, ?t_new.k
