-- dialect: postgres
-- about: one trigger function serves two tables, and another sets a column of NEW

CREATE TABLE item (id int, net numeric, vat numeric, gross numeric);
CREATE TABLE service (id int, net numeric);
CREATE TABLE price_log (ref int, delta numeric);
CREATE FUNCTION log_price() RETURNS trigger AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN INSERT INTO price_log VALUES (NEW.id, NEW.net - OLD.net); END IF;
    RETURN NEW;
END $$ LANGUAGE plpgsql;
CREATE FUNCTION set_gross() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.gross := NEW.net + NEW.vat; RETURN NEW; END $$;
CREATE TRIGGER logged AFTER UPDATE ON item FOR EACH ROW EXECUTE FUNCTION log_price();
CREATE TRIGGER logged AFTER UPDATE ON service FOR EACH ROW EXECUTE PROCEDURE log_price();
CREATE TRIGGER grossed BEFORE INSERT OR UPDATE OF net ON item FOR EACH ROW EXECUTE FUNCTION set_gross();

-- expect: price_log.ref <- item.id, service.id
-- expect: price_log.delta <- item.net, service.net
-- expect: item.gross <- item.net, item.vat
