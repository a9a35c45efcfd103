-- dialect: mysql
-- about: a user variable carries a running total, in a loop that is left by name

CREATE TABLE s (d DATE, n INT);
CREATE TABLE t (d DATE, run INT);
DELIMITER $$
CREATE PROCEDURE p() main: BEGIN
  IF (SELECT COUNT(*) FROM s) = 0 THEN LEAVE main; END IF;
  INSERT INTO t SELECT d + INTERVAL n DAY, @r := @r + n FROM s, (SELECT @r := 0) i ORDER BY d;
END$$
DELIMITER ;

-- expect: t.d <- s.d, s.n
-- expect: t.run <- s.n
