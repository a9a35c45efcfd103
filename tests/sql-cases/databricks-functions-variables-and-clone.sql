-- dialect: databricks
-- about: SQL functions, a session variable, a deep clone, a semi join and INSERT BY NAME

USE CATALOG main;
CREATE TABLE s.ord (id INT, net INT, tax INT, doc STRING);
CREATE TABLE s.vip (id INT, net INT);
CREATE TABLE s.res (sku STRING, gross INT, cap INT);
CREATE FUNCTION s.gross(n INT, t INT) RETURNS INT RETURN n + t;
DECLARE VARIABLE cap INT;
SET VAR cap = (SELECT max(net) FROM s.vip);
INSERT INTO s.res BY NAME SELECT cap AS cap, s.gross(net, tax) AS gross, doc:item.sku AS sku FROM s.ord LEFT SEMI JOIN s.vip USING (id);
CREATE TABLE s.bak DEEP CLONE s.res;

-- expect: s.res.gross <- s.ord.net, s.ord.tax
-- expect: s.res.sku <- s.ord.doc
-- expect: s.res.cap <- s.vip.net
-- expect: s.bak.cap <- s.res.cap
-- influences: s.res <- s.vip.id
