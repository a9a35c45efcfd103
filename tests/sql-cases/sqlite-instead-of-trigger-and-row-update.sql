-- dialect: sqlite
-- about: an INSTEAD OF trigger on a view, and UPDATE with a row subquery

CREATE TABLE src (a, b); CREATE TABLE dst (k, p, q);
CREATE VIEW v AS SELECT k, p FROM dst;
CREATE TRIGGER t INSTEAD OF INSERT ON v BEGIN INSERT INTO dst (k) VALUES (NEW.k); END;
UPDATE OR IGNORE dst SET (p, q) = (SELECT b, a ->> '$.x' FROM src);

-- expect: dst.k <- v.k
-- expect: dst.p <- src.b
-- expect: dst.q <- src.a
