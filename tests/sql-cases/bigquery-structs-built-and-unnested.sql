-- dialect: bigquery
-- about: an array of structs is built, unnested and read field by field

CREATE TABLE shop.ord (id INT64, home STRING, work STRING, home_zip STRING, work_zip STRING, tags ARRAY<STRING>);
CREATE VIEW shop.addr AS
WITH packed AS (
    SELECT id, tags, [STRUCT(home AS city, home_zip AS zip), STRUCT(work, work_zip)] AS places,
           (SELECT AS STRUCT home AS h, work AS w) AS pair,
           STRUCT<a STRING, b STRING>(home_zip, work_zip) AS typed
    FROM shop.ord)
SELECT p.city, zip, pair.w, typed.b, tag, pos, ARRAY(SELECT x.zip FROM UNNEST(places) x) AS zips, places[SAFE_OFFSET(0)].city AS first_city
FROM packed, UNNEST(places) p, UNNEST(tags) tag WITH OFFSET pos;

-- expect: shop.addr.city <- shop.ord.home, shop.ord.work
-- expect: shop.addr.zip <- shop.ord.home_zip, shop.ord.work_zip
-- expect: shop.addr.w <- shop.ord.work
-- expect: shop.addr.b <- shop.ord.work_zip
-- expect: shop.addr.tag <- shop.ord.tags
-- expect: shop.addr.zips <- shop.ord.home_zip, shop.ord.work_zip
-- expect: shop.addr.first_city <- shop.ord.home, ?shop.ord.work
