-- dialect: oracle
-- about: BULK COLLECT fills collections that FORALL inserts

CREATE TABLE acct (id NUMBER, bal NUMBER, rate NUMBER, open_flag CHAR(1));
CREATE TABLE interest (acct_id NUMBER, earned NUMBER);
CREATE TABLE acct_copy (id NUMBER, bal NUMBER, rate NUMBER, open_flag CHAR(1));
CREATE TABLE ids (id NUMBER);
CREATE OR REPLACE PROCEDURE accrue IS
    TYPE t_rows IS TABLE OF acct%ROWTYPE INDEX BY PLS_INTEGER;
    TYPE t_nums IS TABLE OF NUMBER;
    l_rows t_rows;
    l_ids t_nums;
    l_bals t_nums;
    CURSOR c IS SELECT * FROM acct WHERE open_flag = 'Y';
BEGIN
    OPEN c;
    LOOP
        FETCH c BULK COLLECT INTO l_rows LIMIT 100;
        EXIT WHEN l_rows.COUNT = 0;
        FORALL i IN 1 .. l_rows.COUNT INSERT INTO interest VALUES (l_rows(i).id, l_rows(i).bal * l_rows(i).rate);
        FORALL i IN l_rows.FIRST .. l_rows.LAST INSERT INTO acct_copy VALUES l_rows(i);
    END LOOP;
    CLOSE c;
    SELECT id, bal BULK COLLECT INTO l_ids, l_bals FROM acct;
    FOR i IN 1 .. l_ids.COUNT LOOP INSERT INTO ids VALUES (l_ids(i)); END LOOP;
END;
/

-- expect: interest.acct_id <- acct.id
-- expect: interest.earned <- acct.bal, acct.rate
-- expect: acct_copy.rate <- acct.rate
-- expect: ids.id <- acct.id
-- influences: interest <- acct.open_flag
