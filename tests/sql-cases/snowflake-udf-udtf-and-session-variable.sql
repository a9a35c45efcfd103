-- dialect: snowflake
-- about: SQL functions in strings, a table function, and a table named by a session variable

CREATE TABLE trip (id NUMBER, km NUMBER, mins NUMBER, driver NUMBER);
CREATE TABLE driver (id NUMBER, name VARCHAR);
CREATE FUNCTION speed(d NUMBER, t NUMBER) RETURNS NUMBER AS 'd / t';
CREATE FUNCTION who(k NUMBER) RETURNS TABLE (label VARCHAR) AS $$ SELECT name FROM driver WHERE id = k $$;
CREATE FUNCTION opaque(x NUMBER) RETURNS FLOAT LANGUAGE JAVASCRIPT AS $$ return X * 2; $$;
SET src = 'trip';
SET top_km = (SELECT MAX(km) FROM trip);
CREATE TABLE fast AS SELECT speed(km, mins) AS v, w.label, opaque(mins) AS o, $top_km AS cap FROM IDENTIFIER($src) t, TABLE(who(t.driver)) w;

-- expect: fast.v <- trip.km, trip.mins
-- expect: fast.label <- driver.name, ?trip.driver, ?driver.id
-- expect: fast.o <- trip.mins
-- expect: fast.cap <- trip.km
