-- dialect: snowflake
-- about: a table is replaced by a query of itself, with ILIKE on a star and positions for columns

CREATE TABLE src (id NUMBER, amt_net NUMBER, amt_tax NUMBER);
CREATE OR REPLACE TABLE work AS SELECT * ILIKE 'amt%' FROM src;
CREATE OR REPLACE TABLE work AS SELECT *, amt_net + amt_tax AS gross FROM work;
CREATE TABLE final (a NUMBER, b NUMBER, c NUMBER);
INSERT INTO final SELECT * FROM work;
CREATE VIEW second AS SELECT $2 AS v FROM src;

-- expect: work.amt_net <- src.amt_net, ?work.amt_net
-- expect: work.gross <- work.amt_net, work.amt_tax
-- expect: final.c <- work.gross
-- expect: second.v <- src.amt_net
