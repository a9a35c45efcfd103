-- dialect: postgres
-- about: a temp table has the name of the table it copies, and search_path picks the schema

CREATE TABLE shop.orders (id int, total int, fee int);
CREATE TABLE old.orders (id int, total int, fee int);
CREATE TABLE shop.copy1 (v int);
CREATE TABLE shop.copy2 (v int);
SET search_path TO shop, public;
CREATE TEMP TABLE orders ON COMMIT DROP AS SELECT fee AS total FROM orders;
INSERT INTO copy1 SELECT total FROM orders;
DROP TABLE orders;
INSERT INTO copy2 SELECT total FROM orders;

-- expect: shop.copy1.v <- shop.orders.fee
-- expect: shop.copy2.v <- shop.orders.total
