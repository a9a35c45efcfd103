-- dialect: postgres
-- about: a tuple assignment, a self-join in UPDATE ... FROM, and DELETE ... USING

CREATE TABLE emp (id int, boss int, name text, boss_name text, low int, high int, gross int GENERATED ALWAYS AS (low + high) STORED);
CREATE TABLE band (emp int, floor_pay int, top_pay int);
CREATE TABLE leaver (emp int);
UPDATE emp SET boss_name = b.name FROM emp b WHERE b.id = emp.boss;
UPDATE emp e SET (low, high) = (SELECT floor_pay, top_pay FROM band WHERE band.emp = e.id);
DELETE FROM band USING leaver l WHERE l.emp = band.emp;

-- expect: emp.boss_name <- emp.name
-- expect: emp.low <- band.floor_pay, ?band.emp, ?emp.id
-- expect: emp.high <- band.top_pay, ?band.emp, ?emp.id
-- expect: emp.gross <- emp.low, emp.high
-- influences: band <- leaver.emp
