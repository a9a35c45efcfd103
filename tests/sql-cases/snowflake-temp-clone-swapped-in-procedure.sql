-- dialect: snowflake
-- about: a procedure flattens into a build and swaps it by EXECUTE IMMEDIATE

CREATE TABLE raw (v VARIANT, id INT);
CREATE TABLE d (k INT, n STRING);
CREATE PROCEDURE p() RETURNS STRING LANGUAGE SQL AS BEGIN
LET t STRING := 'd';
CREATE OR REPLACE TRANSIENT TABLE d_b AS SELECT id k, f.value:n::string n FROM raw, TABLE(FLATTEN(v:items)) f QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY f.index) = 1;
EXECUTE IMMEDIATE 'ALTER TABLE ' || t || ' SWAP WITH ' || :t || '_b';
END;

-- expect: d.k <- raw.id, ?d_b.k
-- expect: d.n <- raw.v, ?d_b.n
