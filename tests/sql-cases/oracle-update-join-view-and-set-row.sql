-- dialect: oracle
-- about: UPDATE of an inline view, of a column list and of a whole row

CREATE TABLE part (id NUMBER, cost NUMBER, lo NUMBER, hi NUMBER);
CREATE TABLE quote (id NUMBER, price NUMBER, mn NUMBER, mx NUMBER);
CREATE TABLE snap (k NUMBER, p NUMBER, a NUMBER, b NUMBER);
UPDATE (SELECT p.cost AS old_cost, q.price AS new_cost FROM part p JOIN quote q ON q.id = p.id) SET old_cost = new_cost;
UPDATE part p SET (lo, hi) = (SELECT mn, mx FROM quote q WHERE q.id = p.id);
DECLARE r quote%ROWTYPE;
BEGIN
    SELECT * INTO r FROM quote WHERE ROWNUM = 1;
    r.mx := r.mn;
    UPDATE snap SET ROW = r WHERE k = r.id;
END;
/

-- expect: part.cost <- quote.price
-- expect: part.hi <- quote.mx, ?quote.id, ?part.id
-- expect: snap.p <- quote.price
-- expect: snap.b <- quote.mn
