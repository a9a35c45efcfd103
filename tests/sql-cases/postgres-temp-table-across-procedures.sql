-- dialect: postgres
-- about: one procedure makes a temp table that another reads, with a transition table and an inherited one

CREATE TABLE src (a int, b int);
CREATE TABLE dst (v int);
CREATE TABLE audit (v int);
CREATE TABLE child (extra int) INHERITS (dst);
CREATE PROCEDURE stage() LANGUAGE plpgsql AS $$ BEGIN CREATE TEMP TABLE staged AS SELECT b AS n, a FROM src; END $$;
CREATE PROCEDURE publish() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO dst SELECT n FROM staged; INSERT INTO child SELECT * FROM staged; END $$;
CREATE FUNCTION audited() RETURNS trigger AS $$ BEGIN INSERT INTO audit SELECT v FROM fresh; RETURN NULL; END $$ LANGUAGE plpgsql;
CREATE TRIGGER t AFTER INSERT ON dst REFERENCING NEW TABLE AS fresh FOR EACH STATEMENT EXECUTE FUNCTION audited();
CALL stage();
CALL publish();

-- expect: dst.v <- src.b
-- expect: child.extra <- src.a
-- expect: audit.v <- dst.v
