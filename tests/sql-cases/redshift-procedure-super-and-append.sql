-- dialect: redshift
-- about: a procedure with a staging copy, PartiQL over SUPER, and ALTER TABLE APPEND

CREATE TABLE raw.ev (id INT, doc SUPER, seen TIMESTAMP, week INT);
CREATE TABLE dw.ev (id INT, sku VARCHAR(9), wk INT);
CREATE TABLE dw.all_ev (id INT, sku VARCHAR(9), wk INT);
CREATE OR REPLACE PROCEDURE dw.load_ev() AS $$
BEGIN
    CREATE TEMP TABLE stage (LIKE dw.ev);
    INSERT INTO stage SELECT e.id, l.sku::VARCHAR, DATE_PART(week, seen) FROM raw.ev e, e.doc.lines l;
    DELETE FROM dw.ev USING stage WHERE dw.ev.id = stage.id;
    INSERT INTO dw.ev SELECT * FROM stage;
END;
$$ LANGUAGE plpgsql;
ALTER TABLE dw.all_ev APPEND FROM dw.ev;

-- expect: dw.ev.id <- raw.ev.id
-- expect: dw.ev.sku <- raw.ev.doc
-- expect: dw.ev.wk <- raw.ev.seen
-- expect: dw.all_ev.sku <- dw.ev.sku
