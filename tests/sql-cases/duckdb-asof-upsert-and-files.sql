-- dialect: duckdb
-- about: an ASOF join, prefix aliases, GROUP BY ALL, an upsert and a CSV file

CREATE TABLE tick (sym VARCHAR, t INT, px INT);
CREATE TABLE held (sym VARCHAR, t INT, n INT);
CREATE TABLE worth (sym VARCHAR PRIMARY KEY, val INT, twice INT, prev INT);
INSERT INTO worth (sym, val, twice) SELECT h.sym, val: sum(n * px), val * 2 FROM held h ASOF JOIN tick k ON h.sym = k.sym AND h.t >= k.t GROUP BY ALL
ON CONFLICT DO UPDATE SET prev = val;
CREATE TABLE loaded AS SELECT upper(code) AS code FROM read_csv('in/codes.csv', header = true);

-- expect: worth.val <- held.n, tick.px
-- expect: worth.twice <- held.n, tick.px
-- expect: worth.prev <- worth.val
-- expect: loaded.code <- codes.csv.code
-- influences: worth <- held.t, tick.t, held.sym
