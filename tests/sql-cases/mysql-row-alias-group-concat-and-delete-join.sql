-- dialect: mysql
-- about: an upsert names its new row, HAVING uses an alias, and a DELETE joins

CREATE TABLE hit (page INT, who VARCHAR(9), ms INT, bot INT);
CREATE TABLE stat (page INT, names TEXT, slow INT, prev INT);
CREATE TABLE banned (who VARCHAR(9));
INSERT IGNORE INTO stat (page, names, slow)
SELECT * FROM (SELECT page, GROUP_CONCAT(DISTINCT who SEPARATOR ','), MAX(ms) AS worst FROM hit GROUP BY page HAVING worst > 5) AS n (p, w, s)
ON DUPLICATE KEY UPDATE prev = n.p + stat.slow;
DELETE h FROM hit h JOIN banned b USING (who) WHERE bot = 1;

-- expect: stat.names <- hit.who
-- expect: stat.slow <- hit.ms
-- expect: stat.prev <- hit.page, stat.slow
-- influences: stat <- hit.ms, hit.page
-- influences: hit <- banned.who, hit.bot
