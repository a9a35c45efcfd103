-- dialect: mysql
-- about: VALUES ... AS names the new row inside an event

CREATE TABLE src (n INT, m INT);
CREATE TABLE tot (id INT PRIMARY KEY, cur INT, best INT);
DELIMITER $$
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO BEGIN
    DECLARE a, b INT;
    SELECT n, m INTO a, b FROM src;
    INSERT INTO tot (id, cur) VALUES (a, b) AS new ON DUPLICATE KEY UPDATE best = GREATEST(new.cur, 0);
END$$
DELIMITER ;

-- expect: tot.id <- src.n
-- expect: tot.best <- src.m
