-- dialect: oracle
-- about: a synonym is replaced between two loads

CREATE TABLE a (v NUMBER);
CREATE TABLE b (v NUMBER);
CREATE TABLE s (x NUMBER, y NUMBER);
CREATE OR REPLACE PUBLIC SYNONYM c FOR a;
INSERT INTO c SELECT x FROM s;
CREATE OR REPLACE PUBLIC SYNONYM c FOR b;
UPDATE c SET c.v = (SELECT MAX(y) FROM s);

-- expect: a.v <- s.x
-- expect: b.v <- s.y
