-- dialect: oracle
-- about: a global temporary table passes between procedures, and a partition is exchanged

CREATE TABLE src (a NUMBER, b NUMBER);
CREATE GLOBAL TEMPORARY TABLE g (v NUMBER);
CREATE TABLE stg (v NUMBER);
CREATE TABLE fact (v NUMBER) PARTITION BY RANGE (v) (PARTITION p1 VALUES LESS THAN (MAXVALUE));
CREATE PROCEDURE fill AS BEGIN
    INSERT INTO g SELECT a FROM src;
    EXECUTE IMMEDIATE 'TRUNCATE TABLE g';
    INSERT INTO g SELECT b FROM src;
END;
/
CREATE PROCEDURE drain AS BEGIN INSERT INTO stg SELECT * FROM g; END;
/
BEGIN fill; drain(); END;
/
ALTER TABLE fact EXCHANGE PARTITION p1 WITH TABLE stg;

-- expect: stg.v <- src.b
-- expect: fact.v <- src.b, ?stg.v
