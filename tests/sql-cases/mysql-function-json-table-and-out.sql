-- dialect: mysql
-- about: a stored function, JSON_TABLE and an OUT argument into a user variable

CREATE TABLE cart (lines_json JSON, vat INT, fee INT);
CREATE TABLE sold (gross INT, fee INT);
DELIMITER //
CREATE FUNCTION gross(n INT, v INT) RETURNS INT DETERMINISTIC RETURN n + n * v //
CREATE PROCEDURE top_fee(OUT f INT) BEGIN SELECT MAX(fee) FROM cart INTO f; END //
DELIMITER ;
CALL top_fee(@f);
INSERT IGNORE sold SELECT gross(j.net, c.vat), @f FROM cart c JOIN JSON_TABLE(c.lines_json, '$[*]' COLUMNS (net INT PATH '$.n')) j;

-- expect: sold.gross <- cart.lines_json, cart.vat
-- expect: sold.fee <- cart.fee
