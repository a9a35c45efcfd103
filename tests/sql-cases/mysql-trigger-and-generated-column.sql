-- dialect: mysql
-- about: triggers read NEW and OLD and set NEW, beside a generated column

CREATE TABLE line (id INT AUTO_INCREMENT PRIMARY KEY, qty INT, price INT, total INT AS (qty * price) STORED, label VARCHAR(9), code VARCHAR(9), KEY k (qty));
CREATE TABLE moved (line_id INT, delta INT);
CREATE TRIGGER t1 BEFORE INSERT ON line FOR EACH ROW SET NEW.code = UPPER(NEW.label);
DELIMITER //
CREATE DEFINER = `root`@`localhost` TRIGGER t2 AFTER UPDATE ON line FOR EACH ROW
BEGIN
    IF NEW.qty <> OLD.qty THEN INSERT INTO moved VALUES (NEW.id, NEW.total - OLD.total); END IF;
END//
DELIMITER ;

-- expect: line.total <- line.qty, line.price
-- expect: line.code <- line.label
-- expect: moved.line_id <- line.id
-- expect: moved.delta <- line.total
-- influences: moved <- line.qty
