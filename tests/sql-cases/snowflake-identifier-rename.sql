-- dialect: snowflake
-- about: a rename and a swap by IDENTIFIER

CREATE TABLE s (a int);
CREATE TABLE t (k int);
SET n = 't_new';
CREATE TABLE IDENTIFIER($n) AS SELECT a k FROM s;
DROP TABLE t;
ALTER TABLE IDENTIFIER($n) RENAME TO t;

-- expect: t.k <- s.a, ?t_new.k
