-- dialect: postgres
-- about: a table that inherits has its parent's columns first, and USING has an alias

CREATE TABLE base (id int, at date);
CREATE TABLE child (note text) INHERITS (base);
CREATE TABLE feed (n int, d date, t text);
CREATE TABLE extra (n int, u text);
INSERT INTO child SELECT j.n, d, t || u FROM ONLY feed FULL JOIN extra USING (n) AS j;

-- expect: child.id <- feed.n, extra.n
-- expect: child.note <- feed.t, extra.u
