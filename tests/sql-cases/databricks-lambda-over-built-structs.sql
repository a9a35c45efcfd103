-- dialect: databricks
-- about: lambdas read fields of built structs, with a generated column and INSERT ... REPLACE WHERE

CREATE TABLE o (id INT, a INT, b INT, ts TIMESTAMP, day DATE GENERATED ALWAYS AS (CAST(ts AS DATE)), js STRING);
CREATE TABLE r (xs ARRAY<INT>, gap INT, code STRING);
INSERT INTO r REPLACE WHERE gap > 0
SELECT transform(l, e -> e.b), timestampdiff(DAY, ts, now()), from_json(js, 'c STRING').c
FROM (SELECT * EXCEPT (a, b), array(struct(a, b)) AS l FROM o);

-- expect: o.day <- o.ts
-- expect: r.xs <- o.b
-- expect: r.gap <- o.ts
-- expect: r.code <- o.js
