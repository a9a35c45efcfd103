-- dialect: databricks
-- about: named_struct, stack, inline and posexplode keep their columns apart

CREATE TABLE m (id INT, a1 INT, a2 INT, b1 INT, b2 INT, arr ARRAY<INT>);
CREATE VIEW v1 AS SELECT id, stack(2, a1, b1, a2, b2) AS (a, b) FROM m;
CREATE VIEW v2 AS SELECT s.x, t.* FROM (SELECT named_struct('x', a1, 'y', a2) AS s, struct(b1, b2 AS z) AS t FROM m);
CREATE VIEW v3 AS SELECT p, q, val FROM m LATERAL VIEW inline(array(struct(a1, b1), struct(a2, b2))) i AS p, q LATERAL VIEW posexplode(arr) e AS n, val;
CREATE VIEW v4 AS SELECT e.k FROM (SELECT explode(collect_list(struct(id AS k, a1))) AS e FROM m);

-- expect: v1.a <- m.a1, m.a2
-- expect: v1.b <- m.b1, m.b2
-- expect: v2.x <- m.a1
-- expect: v2.b1 <- m.b1
-- expect: v2.z <- m.b2
-- expect: v3.p <- m.a1, m.a2
-- expect: v3.q <- m.b1, m.b2
-- expect: v3.val <- m.arr
-- expect: v4.k <- m.id
