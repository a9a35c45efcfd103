-- dialect: postgres
-- about: a record of one column, NEW.* in an insert, and a parameter qualified by its function

CREATE TABLE acct (id int, bal int);
CREATE TABLE acct_hist (op text, id int, bal int);
CREATE TABLE ids (n int);
CREATE FUNCTION keep() RETURNS trigger AS $$ BEGIN INSERT INTO acct_hist SELECT TG_OP, NEW.*; RETURN NEW; END $$ LANGUAGE plpgsql;
CREATE TRIGGER k AFTER UPDATE ON acct FOR EACH ROW EXECUTE FUNCTION keep();
CREATE FUNCTION plus(bal int) RETURNS int LANGUAGE sql AS $$ SELECT plus.bal + id FROM acct $$;
CREATE VIEW v AS SELECT plus(n) AS p FROM ids;
DO $$ DECLARE r record; BEGIN FOR r IN SELECT bal FROM acct LOOP INSERT INTO ids SELECT r.*; END LOOP; END $$;

-- expect: acct_hist.bal <- acct.bal
-- expect: acct_hist.op <-
-- expect: v.p <- ids.n, acct.id
-- expect: ids.n <- acct.bal
