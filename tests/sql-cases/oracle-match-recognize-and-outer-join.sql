-- dialect: oracle
-- about: MATCH_RECOGNIZE measures, and an old outer join into a materialized view

CREATE TABLE tick (sym VARCHAR2(5), ts DATE, px NUMBER);
CREATE TABLE firm (sym VARCHAR2(5), name VARCHAR2(30));
CREATE MATERIALIZED VIEW dips BUILD IMMEDIATE REFRESH COMPLETE ON DEMAND AS
SELECT f.name, m.low FROM (SELECT * FROM tick MATCH_RECOGNIZE (PARTITION BY sym ORDER BY ts MEASURES LAST(d.px) AS low
  ONE ROW PER MATCH PATTERN (d+) DEFINE d AS d.px < PREV(d.px))) m, firm f WHERE f.sym (+) = m.sym;

-- expect: dips.name <- firm.name
-- expect: dips.low <- tick.px, ?tick.ts, ?tick.sym
-- influences: dips <- firm.sym, tick.sym
