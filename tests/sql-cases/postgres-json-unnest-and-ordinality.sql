-- dialect: postgres
-- about: JSON operators, built objects, parallel unnest and a record set

CREATE TABLE evt (id int, body jsonb, names text[], scores int[], city text, zip text);
CREATE VIEW flat AS
WITH b AS (SELECT *, jsonb_build_object('c', city, 'z', zip) AS addr FROM evt)
SELECT body -> 'user' ->> 'city' AS user_city, addr ->> 'z' AS postcode, u.nm, u.sc, e.value ->> 'k' AS k, r.qty, t.tag, g
FROM b
CROSS JOIN LATERAL unnest(names, scores) WITH ORDINALITY AS u(nm, sc, n)
LEFT JOIN LATERAL jsonb_array_elements(body -> 'list') e ON true,
jsonb_to_recordset(body #> '{a,b}') AS r(qty int, zip text),
unnest(string_to_array(city, ' ')) t(tag),
generate_series(1, id) g;

-- expect: flat.user_city <- evt.body
-- expect: flat.postcode <- evt.zip
-- expect: flat.nm <- evt.names
-- expect: flat.sc <- evt.scores
-- expect: flat.k <- evt.body
-- expect: flat.qty <- evt.body
-- expect: flat.tag <- evt.city
-- expect: flat.g <- evt.id
