-- dialect: snowflake
-- about: quoted lower-case names, UNPIVOT, a lambda, and FLATTEN of a built array

CREATE TABLE m ("amount" NUMBER, other NUMBER, jan NUMBER, feb NUMBER, arr ARRAY, x NUMBER);
CREATE VIEW cased AS SELECT amount AS a, "amount" AS b FROM (SELECT "amount", other AS amount FROM m);
CREATE VIEW tall AS SELECT sales FROM m UNPIVOT (sales FOR mon IN (jan, feb));
CREATE VIEW hof AS SELECT TRANSFORM(arr, x INT -> x * other) AS y, f.value AS v, s.value AS piece
FROM m, LATERAL FLATTEN(ARRAY_CONSTRUCT(jan, feb)) f, LATERAL SPLIT_TO_TABLE(other, ',') s;

-- expect: cased.a <- m.other
-- expect: cased.b <- m.amount
-- expect: tall.sales <- m.jan, m.feb
-- expect: hof.y <- m.arr, m.other
-- expect: hof.v <- m.jan, m.feb
-- expect: hof.piece <- m.other
