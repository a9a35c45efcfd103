-- Query Query Query Query
.mode csv
FROM t1 WHERE c1 > 0 ORDER BY ALL LIMIT 10%;
SELECT c2: c3 // 2, c4.upper().trim(), c5 -> 'c6', list_filter(c7, v1 -> v1 > c8), MAP {'a': c9}, c10[2:], c11 ** 2, struct_pack(c12 := c13),
  max(COLUMNS(* EXCLUDE (c14))), c15 IN (1, 2,), sum(c16) FILTER (c17 > 0),
FROM 'c18' a POSITIONAL JOIN read_csv('c19', header = true) ASOF LEFT JOIN t2 USING (c20) SEMI JOIN t3 ON c21 GROUP BY c22 USING SAMPLE 10%;
PIVOT t4 ON c23 IN (1, 2) USING sum(c24) AS c25 GROUP BY c26 ORDER BY c27;
WITH t5 AS (UNPIVOT t6 ON c28, c29 INTO NAME c30 VALUE c31) FROM t5 WHERE c32;

-- CreateRoutine Return CreateRoutine Return CreateTable Insert Unload
CREATE MACRO t1(v1, v2 := 5) AS v1 + v3; CREATE MACRO t2(v4) AS TABLE SELECT c1 FROM t3;
INSTALL x1; CREATE OR REPLACE TABLE t4 AS FROM t5 WHERE c2; INSERT OR REPLACE INTO t6 BY POSITION (FROM t7) RETURNING c3;
COPY t8 TO 'c4' (FORMAT parquet);
