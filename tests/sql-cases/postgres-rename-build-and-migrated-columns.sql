-- dialect: postgres
-- about: a build replaces its own source table, and columns are added, dropped and renamed

CREATE TABLE raw (a int, b int, c int);
CREATE TABLE mart (x int, junk int, y int);
ALTER TABLE mart DROP COLUMN junk, ADD COLUMN z int;
ALTER TABLE mart RENAME COLUMN y TO why;
INSERT INTO mart SELECT a, b, c FROM raw;
CREATE TABLE summary_new AS SELECT a + b AS s FROM raw;
DROP TABLE IF EXISTS summary;
ALTER TABLE summary_new RENAME TO summary;
CREATE VIEW shown AS SELECT * FROM summary;

-- expect: mart.x <- raw.a
-- expect: mart.why <- raw.b
-- expect: mart.z <- raw.c
-- expect: summary.s <- raw.a, raw.b, ?summary_new.s
-- expect: shown.s <- summary.s
