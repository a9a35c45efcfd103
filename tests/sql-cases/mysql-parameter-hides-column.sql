-- dialect: mysql
-- about: a function's parameter has the name of a column and wins, and REPLACE reads a temporary table

CREATE TABLE fee (amount INT, flat INT);
CREATE TABLE trade (id INT, worth INT, doc JSON, made DATE, day INT);
CREATE TABLE cost (id INT, charge INT, sku VARCHAR(9), due DATE);
DELIMITER ;;
CREATE FUNCTION charged(amount INT) RETURNS INT DETERMINISTIC READS SQL DATA
BEGIN
    DECLARE r INT;
    SELECT amount + flat INTO r FROM fee LIMIT 1;
    RETURN r;
END;;
DELIMITER ;
CREATE TEMPORARY TABLE w (PRIMARY KEY (id)) SELECT id, charged(worth) c, j.sku, DATE_ADD(made, INTERVAL 1 DAY) d
FROM trade, JSON_TABLE(doc, '$[*]' COLUMNS (sku VARCHAR(9) PATH '$.s')) j;
REPLACE INTO cost SELECT * FROM w;

-- expect: cost.id <- trade.id
-- expect: cost.charge <- trade.worth, fee.flat
-- expect: cost.sku <- trade.doc
-- expect: cost.due <- trade.made
