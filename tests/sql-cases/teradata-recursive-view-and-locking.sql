-- dialect: teradata
-- about: a recursive view behind LOCKING, and a rename of a build

CREATE TABLE db.e (id INTEGER, boss INTEGER, pay INTEGER);
CREATE RECURSIVE VIEW db.chain (id, total) AS (
  SEL id, pay FROM db.e WHERE boss IS NULL UNION ALL SEL e.id, c.total + e.pay FROM chain c, db.e e WHERE e.boss = c.id);
REPLACE VIEW db.v AS LOCKING ROW FOR ACCESS SEL total (TITLE 'T') AS t FROM db.chain;
CREATE TABLE db.n AS (SEL t FROM db.v) WITH DATA;
RENAME TABLE db.n AS db.final;

-- expect: db.chain.total <- db.e.pay
-- expect: db.final.t <- db.v.t, ?db.n.t
