-- dialect: postgres
-- about: a DO block opens a cursor with an argument and loops over constant table names

CREATE TABLE east (amount int, yr int);
CREATE TABLE west (amount int, yr int);
CREATE TABLE cfg (since int, factor int);
CREATE TABLE total (amount int);
CREATE TABLE scaled (amount int);
DO $$
DECLARE
    name text;
    k int;
    v int;
    c CURSOR (f int) FOR SELECT amount * f FROM east;
BEGIN
    FOREACH name IN ARRAY ARRAY['east', 'west'] LOOP
        EXECUTE 'INSERT INTO total SELECT sum(amount) FROM ' || quote_ident(name) || ' WHERE yr > 2000';
    END LOOP;
    EXECUTE 'SELECT factor FROM cfg' INTO STRICT k;
    OPEN c(k);
    LOOP
        FETCH c INTO v;
        EXIT WHEN NOT FOUND;
        INSERT INTO scaled VALUES (v);
    END LOOP;
END $$;

-- expect: total.amount <- east.amount, west.amount
-- expect: scaled.amount <- east.amount, cfg.factor
-- influences: total <- east.yr, west.yr
