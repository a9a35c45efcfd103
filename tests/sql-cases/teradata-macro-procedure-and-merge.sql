-- dialect: teradata
-- about: a macro with a parameter, a procedure with a FOR cursor, and MERGE

DATABASE edw;
CREATE TABLE acct (id INTEGER, bal DECIMAL(9, 2), opened DATE);
CREATE TABLE rate (r DECIMAL(5, 4));
CREATE TABLE earn (id INTEGER, amt DECIMAL(9, 2));
CREATE TABLE aged (id INTEGER, days INTEGER);
CREATE TABLE note (id INTEGER);
CREATE MACRO age_all (cut DATE) AS (INS aged SEL id, DATE - opened FROM acct WHERE opened < :cut;);
REPLACE PROCEDURE accrue ()
BEGIN
    DECLARE v DECIMAL(5, 4);
    SELECT MAX(r) INTO :v FROM rate;
    MERGE INTO earn e USING (SEL id, bal * :v AS x FROM acct) s ON e.id = s.id
    WHEN MATCHED THEN UPD SET amt = s.x
    WHEN NOT MATCHED THEN INS (s.id, s.x);
    FOR a AS c CURSOR FOR SELECT id FROM acct DO INSERT INTO note VALUES (a.id); END FOR;
END;

-- expect: edw.aged.days <- edw.acct.opened
-- expect: edw.earn.id <- edw.acct.id
-- expect: edw.earn.amt <- edw.acct.bal, edw.rate.r
-- expect: edw.note.id <- edw.acct.id
