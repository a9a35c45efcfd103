-- dialect: postgres
-- about: ROWS FROM, a two-array unnest and jsonb_to_recordset

CREATE TABLE doc (tags text[], weights int[], body jsonb, n int);
CREATE VIEW flat AS
SELECT u.t, u.w, r.sku, z.a, z.b
FROM doc d, unnest(d.tags, d.weights) AS u(t, w), jsonb_to_recordset(d.body -> 'l') AS r(sku text, q int),
     LATERAL ROWS FROM (unnest(d.tags), generate_series(1, d.n)) AS z(a, b);

-- expect: flat.t <- doc.tags
-- expect: flat.w <- doc.weights
-- expect: flat.sku <- doc.body
-- expect: flat.a <- doc.tags
-- expect: flat.b <- doc.n
