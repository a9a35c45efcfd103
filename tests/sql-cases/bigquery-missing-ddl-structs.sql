-- dialect: bigquery
-- about: with no DDL, fields and unnested elements go back to their top-level columns

CREATE VIEW ga.flat AS
SELECT device.category AS kind, e.geo.city, i.item_id,
       (SELECT value.string_value FROM UNNEST(event_params) WHERE key = 'page') AS page
FROM `proj.ga.events` e, UNNEST(items) AS i
WHERE _TABLE_SUFFIX > '2024';

-- expect: ga.flat.kind <- ga.events.device
-- expect: ga.flat.city <- ga.events.geo
-- expect: ga.flat.item_id <- ga.events.items
-- expect: ga.flat.page <- ga.events.event_params
