-- dialect: postgres
-- about: rows deleted from a temp table in a CTE are upserted with a row assignment

CREATE TABLE raw (k int, v int, w int, ok boolean);
CREATE TABLE kept (k int PRIMARY KEY, v int, w int);
SELECT k, v, w INTO TEMP batch FROM raw WHERE ok;
WITH gone AS (DELETE FROM batch RETURNING *)
INSERT INTO kept AS t SELECT * FROM gone ON CONFLICT (k) DO UPDATE SET (v, w) = ROW(excluded.w, t.w + excluded.w);

-- expect: kept.k <- raw.k
-- expect: kept.v <- raw.v, raw.w
-- expect: kept.w <- raw.w, ?kept.w
-- influences: kept <- raw.ok
