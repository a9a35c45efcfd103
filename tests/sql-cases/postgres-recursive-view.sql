-- dialect: postgres
-- about: a recursive view reads itself as a CTE does, and is no source of its own

CREATE TABLE part (id int, parent int, weight numeric, packing numeric);
CREATE RECURSIVE VIEW assembly (id, load) AS
SELECT id, weight FROM part WHERE parent IS NULL
UNION ALL
SELECT p.id, a.load + p.packing FROM part p JOIN assembly a ON a.id = p.parent;

-- expect: assembly.id <- part.id
-- expect: assembly.load <- part.weight, part.packing
