-- dialect: mysql
-- about: a prepared RENAME publishes a build

CREATE TABLE s (a int);
CREATE TABLE t (k int);
CREATE TABLE t_new LIKE t;
INSERT INTO t_new SELECT a FROM s;
SET @q = CONCAT('RENAME TABLE t TO t_old, ', 't_new TO t');
PREPARE p FROM @q; EXECUTE p;

-- expect: t.k <- s.a, ?t_new.k
