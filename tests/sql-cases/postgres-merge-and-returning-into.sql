-- dialect: postgres
-- about: RETURNING fills a variable, an INOUT procedure changes it, and MERGE uses it

CREATE TABLE batch (id serial, label text);
CREATE TABLE shift (by_n int);
CREATE TABLE feed (k int, v int, dead boolean);
CREATE TABLE store (k int, v int, batch int);
CREATE PROCEDURE bump(INOUT n int) LANGUAGE plpgsql AS $$ BEGIN n := n + (SELECT by_n FROM shift); END $$;
CREATE FUNCTION load() RETURNS void AS $$
DECLARE b int;
BEGIN
    INSERT INTO batch (label) VALUES ('x') RETURNING id INTO b;
    CALL bump(b);
    MERGE INTO store s USING feed f ON s.k = f.k
    WHEN MATCHED AND f.dead THEN DELETE
    WHEN MATCHED THEN UPDATE SET v = f.v
    WHEN NOT MATCHED THEN INSERT VALUES (k, v, b);
EXCEPTION WHEN others THEN RAISE NOTICE 'failed %', SQLERRM;
END $$ LANGUAGE plpgsql;

-- expect: store.k <- feed.k
-- expect: store.v <- feed.v
-- expect: store.batch <- batch.id, shift.by_n
-- influences: store <- feed.dead, feed.k
