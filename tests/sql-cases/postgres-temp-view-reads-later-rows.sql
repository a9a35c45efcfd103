-- dialect: postgres
-- about: a temporary view shows what its temporary table holds when it is read

CREATE TABLE north (amount numeric);
CREATE TABLE south (takings numeric);
CREATE TABLE first_total (v numeric);
CREATE TABLE second_total (v numeric);
CREATE TEMP TABLE work (n numeric);
CREATE TEMP VIEW summed AS SELECT sum(n) AS s FROM work;
INSERT INTO work SELECT amount FROM north;
INSERT INTO first_total TABLE summed;
TRUNCATE work;
INSERT INTO work SELECT takings FROM south;
INSERT INTO second_total SELECT s FROM summed;

-- expect: first_total.v <- north.amount
-- expect: second_total.v <- south.takings
