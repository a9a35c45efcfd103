-- dialect: mysql
-- about: a prepared statement is built by CONCAT and takes a user variable that a procedure set

CREATE TABLE rate (pct INT);
CREATE TABLE pay_2024 (staff INT, gross INT);
CREATE TABLE tax (staff INT, due INT);
DELIMITER $$
CREATE PROCEDURE get_rate(OUT r INT) BEGIN SELECT MAX(pct) INTO r FROM rate; END$$
DELIMITER ;
CALL get_rate(@pct);
SET @yr = 2024;
SET @sql = CONCAT('INSERT INTO tax SELECT staff, gross * ? FROM pay_', @yr);
PREPARE stmt FROM @sql;
EXECUTE stmt USING @pct;
DEALLOCATE PREPARE stmt;

-- expect: tax.staff <- pay_2024.staff
-- expect: tax.due <- pay_2024.gross, rate.pct
