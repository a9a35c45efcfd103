-- dialect: postgres
-- about: a whole row as a value, a row constructor opened again, and a VALUES list

CREATE TYPE pt AS (x int, y int);
CREATE TABLE spot (lat int, lon int, pos pt);
CREATE VIEW shapes AS
SELECT to_jsonb(s) AS doc, (s.pos).x AS stored_x, (s).lon AS lon2, (ROW(lat, lon)::pt).y AS built_y, v.column2 AS second,
       ARRAY(SELECT lat FROM spot) AS lats, lat AT TIME ZONE 'UTC' AS t, substring(lat::text FROM lon FOR 2) AS piece
FROM spot s, LATERAL (VALUES (lat, lon)) v;

-- expect: shapes.doc <- spot.lat, spot.lon, spot.pos
-- expect: shapes.stored_x <- spot.pos
-- expect: shapes.lon2 <- spot.lon
-- expect: shapes.built_y <- spot.lon
-- expect: shapes.second <- spot.lon
-- expect: shapes.lats <- spot.lat
-- expect: shapes.t <- spot.lat
-- expect: shapes.piece <- spot.lat, spot.lon
