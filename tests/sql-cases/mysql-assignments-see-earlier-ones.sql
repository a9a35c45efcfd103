-- dialect: mysql
-- about: in MySQL's UPDATE a later assignment uses the value that an earlier one gave

CREATE TABLE item (cost INT, list INT, tax INT);
CREATE TABLE bill (total INT);
CREATE TEMPORARY TABLE w SELECT cost, list AS price, tax, 0 AS total FROM item;
UPDATE w SET price = cost * 2, total = price + tax;
REPLACE INTO bill SELECT total FROM w;

-- expect: bill.total <- item.cost, item.tax
