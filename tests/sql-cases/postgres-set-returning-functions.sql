-- dialect: postgres
-- about: SQL and PL/pgSQL functions return rows by RETURN QUERY, RETURN NEXT and OUT parameters

CREATE TABLE sale (id int, qty int, price numeric, shop int);
CREATE FUNCTION by_query(int) RETURNS TABLE (ref int, total numeric) AS $$
BEGIN RETURN QUERY SELECT id, qty * price FROM sale WHERE shop = $1; END $$ LANGUAGE plpgsql;
CREATE FUNCTION by_next() RETURNS TABLE (a int, b numeric) AS $$
DECLARE r sale%ROWTYPE;
BEGIN FOR r IN SELECT * FROM sale LOOP b := r.price; a := r.shop; RETURN NEXT; END LOOP; END $$ LANGUAGE plpgsql;
CREATE FUNCTION bounds(x int, OUT low int, OUT high numeric) AS $$ SELECT x - 1, max(price) FROM sale $$ LANGUAGE sql;
CREATE FUNCTION big() RETURNS SETOF sale LANGUAGE sql AS 'SELECT shop, qty, price, id FROM sale';
CREATE VIEW v1 AS SELECT * FROM by_query(3);
CREATE VIEW v2 AS SELECT n.* FROM by_next() n;
CREATE VIEW v3 AS SELECT low, (bounds(id)).high FROM sale, LATERAL bounds(qty);
CREATE VIEW v4 AS SELECT id FROM big();

-- expect: v1.ref <- sale.id
-- expect: v1.total <- sale.qty, sale.price
-- expect: v2.a <- sale.shop
-- expect: v2.b <- sale.price
-- expect: v3.low <- sale.qty
-- expect: v3.high <- sale.price
-- expect: v4.id <- sale.shop
-- influences: v1 <- sale.shop
