-- dialect: oracle
-- about: a cursor opened for a string with a bind fills a record

CREATE TABLE acct (no NUMBER, bal NUMBER, lim NUMBER);
CREATE TABLE risk (no NUMBER, bal NUMBER);
CREATE OR REPLACE PROCEDURE p IS
  c SYS_REFCURSOR; r risk%ROWTYPE;
BEGIN
  OPEN c FOR 'SELECT no, bal FROM ' || 'acct WHERE lim > :1' USING 5;
  LOOP FETCH c INTO r; EXIT WHEN c%NOTFOUND; INSERT INTO risk VALUES r; END LOOP;
END;
/

-- expect: risk.bal <- acct.bal
-- influences: risk <- acct.lim
