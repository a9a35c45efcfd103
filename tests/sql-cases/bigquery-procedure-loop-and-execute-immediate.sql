-- dialect: bigquery
-- about: a procedure with an OUT argument, a FOR loop, a temporary function and named dynamic parameters

CREATE TABLE d.rate (r FLOAT64, floor FLOAT64);
CREATE TABLE d.item (name STRING, price FLOAT64);
CREATE TABLE d.priced (name STRING, price FLOAT64);
CREATE TABLE d.names (name STRING);
CREATE PROCEDURE d.get_rate(OUT r_out FLOAT64) BEGIN
    DECLARE unused FLOAT64;
    SET (r_out, unused) = (SELECT AS STRUCT r, floor FROM d.rate);
END;
DECLARE k FLOAT64;
CREATE TEMP FUNCTION second(a ANY TYPE, b ANY TYPE) AS (b);
CALL d.get_rate(k);
EXECUTE IMMEDIATE FORMAT("""INSERT d.%s SELECT name, price * @k FROM d.item""", 'priced') USING k AS k;
FOR rec IN (SELECT name, price FROM d.item) DO
    INSERT d.names VALUES (second(rec.price, rec.name));
END FOR;

-- expect: d.priced.name <- d.item.name
-- expect: d.priced.price <- d.item.price, d.rate.r
-- expect: d.names.name <- d.item.name
