//! Short code that nests very deeply, chains very far, or doubles at every step.
//!
//! `LINEAL_BOMB_SIZE` sets the depth and the length, and `LINEAL_BOMB` runs only the case of that number.

use lineal_model::Platform::{BigQuery, Oracle, Postgres, TSql};

use super::Language::{self, *};

/// Two to this power is beyond any machine.
const DOUBLINGS: usize = 60;
const MARKS: [char; 6] = ['«', '»', '‹', '›', '⟪', '⟫'];
const ORDERS: &str = r#"Sql.Database("s", "dw"){[Schema="dbo",Item="Orders"]}[Data]"#;

/// Writes a case out. What stands in `«…»` is repeated thousands of times, in `‹…›` 60 times, and in `⟪…⟫` 15, where
/// every step takes its whole allowance. Inside, `§` counts from 0 and `¶` from 1. Outside, `¶` is where the last ended.
fn expand(case: &str, size: usize) -> String {
    let (mut code, mut last) = (String::new(), 0);
    for part in case.split_inclusive(MARKS) {
        let text = part.trim_end_matches(MARKS);
        if let Some(&(_, times)) = [('»', size), ('›', DOUBLINGS), ('⟫', 15)].iter().find(|it| part.ends_with(it.0))
        {
            last = times;
            code.extend((0..last).map(|at| text.replace('§', &at.to_string()).replace('¶', &(at + 1).to_string())));
        } else {
            code += &text.replace('¶', &last.to_string());
        }
    }
    code.replace("ORDERS", ORDERS)
}

/// Each case comes with the diagnostic that it must give, if it is past a limit.
fn survive(cases: &[(Language, &str, &str)]) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<usize>().unwrap());
    for (at, &(language, code, case)) in cases.iter().enumerate() {
        if setting("LINEAL_BOMB").is_none_or(|only| only == at) {
            println!("case {at}: {case:?}");
            let estate = language.read(&expand(case, setting("LINEAL_BOMB_SIZE").unwrap_or(2_000)));
            let mut codes = estate.codes();
            codes.dedup();
            println!("gave {codes:?}");
            assert!(code.is_empty() || codes.contains(&code), "{case} gave {codes:?}");
        }
    }
}

#[test]
fn sql() {
    let [tsql, postgres, oracle, bigquery] = [TSql, Postgres, Oracle, BigQuery].map(Sql);
    survive(&[
        (tsql, "sql-too-deep", "CREATE VIEW v AS SELECT «(»a«)» AS b FROM t"),
        (tsql, "sql-too-deep", "CREATE PROC p AS «BEGIN TRY »DELETE t« END TRY BEGIN CATCH END CATCH»"),
        (tsql, "sql-too-deep", "«WHILE 1 = 1 »DELETE t"),
        (tsql, "sql-too-deep", "CREATE VIEW v AS SELECT a FROM «(»t« JOIN u ON 1 = 1)»"),
        (tsql, "", "CREATE VIEW v AS SELECT a FROM ‹t§ JOIN (›u JOIN w ON 1 = 1‹) ON 1 = 1›"),
        (tsql, "", "CREATE VIEW v AS SELECT a FROM t« JOIN u§»« ON 1 = 1»"),
        (tsql, "", "CREATE VIEW v AS SELECT ‹((SELECT ›a‹) + 1)› AS b FROM t"),
        (tsql, "", "CREATE VIEW v AS SELECT ‹CAST((CASE WHEN (›a b c"),
        (tsql, "", "CREATE VIEW v AS WITH c0 AS (SELECT a FROM t)«, c¶ AS (SELECT a FROM c§)» SELECT a FROM c¶"),
        (
            postgres,
            "",
            "CREATE VIEW v AS WITH c0 AS (SELECT * FROM t)‹, c¶ AS (SELECT * FROM c§ UNION SELECT * FROM c§)› SELECT a FROM c¶",
        ),
        (
            postgres,
            "",
            "CREATE VIEW v AS WITH c0 AS (SELECT a FROM t)‹, c¶ AS (SELECT * FROM c§ x, c§ y)› SELECT count(*) FROM c¶",
        ),
        (
            postgres,
            "",
            "CREATE VIEW v AS WITH c0 AS (SELECT * FROM t)‹, c¶ AS (SELECT x.*, y.* FROM c§ x, c§ y)› SELECT a FROM c¶",
        ),
        (postgres, "", "CREATE TABLE v0 (a int);⟪CREATE VIEW v¶ AS SELECT *, * FROM v§;⟫"),
        (
            postgres,
            "",
            "CREATE VIEW v AS ‹WITH RECURSIVE c§ AS (SELECT a FROM t UNION SELECT a FROM c§, (›SELECT 1‹) u) SELECT b FROM t›",
        ),
        (postgres, "", "«CREATE VIEW v§ AS SELECT * FROM v¶;»"),
        (postgres, "", "«DO $q§$ BEGIN »NULL;"),
        (postgres, "", "CREATE TABLE t (a int«[]»); CREATE VIEW v AS SELECT a«[1]», (a)«.b» FROM t"),
        (
            tsql,
            "call-limit",
            "‹CREATE PROC p§ @v int AS EXEC p¶ @v SET @v += 1 EXEC p¶ @v\nGO\n›DECLARE @w int SELECT @w = a FROM t EXEC p0 @w",
        ),
        (tsql, "", "DECLARE @s varchar(max) = 'aa' ‹SET @s = REPLACE(@s, 'a', @s) ›EXEC (@s)"),
        (
            tsql,
            "",
            "DECLARE @s varchar(max) = REPLICATE(REPLICATE('PRINT 1 ', 999999), 999999) + SPACE(999999999999) EXEC (@s)",
        ),
        (tsql, "", "DECLARE @s varchar(max) = 'DELETE t' ‹IF @a = § SET @s += '§' ›EXEC (@s)"),
        (tsql, "", "«l§: SELECT @a = b FROM t IF @a = 1 GOTO l§\n»"),
        (tsql, "", "«/* »x"),
        (oracle, "sql-too-deep", "DECLARE «PROCEDURE p§ IS »«BEGIN NULL; END; »BEGIN NULL; END;"),
        (
            oracle,
            "",
            "DECLARE TYPE r0 IS RECORD (a int);‹TYPE r¶ IS RECORD (a r§, b r§);› v r¶; BEGIN INSERT INTO t VALUES v; END;",
        ),
        (bigquery, "", "CREATE TABLE d.t (a «STRUCT<a »INT64«>»)"),
    ]);
}

#[test]
fn m() {
    survive(&[
        (M, "m-syntax", "«let a = (»"),
        (M, "m-syntax", "«{»1«}»"),
        (M, "m-syntax", "«each »1"),
        (M, "", "«-»1"),
        (M, "", "type «{»text«}»"),
        (M, "", "ORDERS«[a]»"),
        (M, "", "ORDERS«{0}(1)»"),
        (M, "", "«if a then 1 else »2"),
        (M, "", "‹((a) => (›1 2"),
        (M, "", "let s0 = ORDERS«, s¶ = Table.Distinct(s§)» in s¶"),
        (M, "", "ORDERS«\n~\nx§»"),
        (M, "", "Csv.Document(File.Contents(\"a.csv\"))«\n~\nx§»"),
        (M, "", "(t) => [a = t]‹\n~\n(t) => x§(x§(t))›\n~\nx¶(ORDERS)"),
        (M, "", "(t) => t‹\n~\n(t) => x§(x§(t))›\n~\nx¶(ORDERS)"),
        (M, "", "(t) => {t}‹\n~\n(t) => x§(x§(t))›\n~\nx¶(ORDERS)"),
        (M, "", "let s0 = \"ab\"‹, s¶ = s§ & s§› in Sql.Database(\"s\", \"dw\", [Query = s¶])"),
        (M, "", "let s0 = \"aa\"‹, s¶ = Text.Replace(s§, \"a\", s§)› in Sql.Database(\"s\", \"dw\", [Query = s¶])"),
        (M, "", "let s0 = \"aa\"‹, s¶ = Text.Combine(List.Transform({1..4000}, each s§), s§)› in s¶"),
        (M, "", "let s0 = {1}‹, s¶ = {s§, s§}› in Table.FromRows(s¶)"),
        (M, "", "let s0 = {1}‹, s¶ = List.Combine({s§, s§})› in Table.FromRows(s¶)"),
        (M, "", "let s0 = [a = 1]‹, s¶ = [a = s§, b = s§]› in Table.FromRecords({s¶, s¶})"),
        (M, "", "let s0 = ORDERS‹, s¶ = Table.Combine({s§, s§})› in s¶"),
        (M, "", "let s0 = Csv.Document(File.Contents(\"a.csv\"))‹, s¶ = s§ & s§› in s¶"),
        (M, "", "let s0 = ORDERS‹, s¶ = Table.Join(s§, \"Id\", Table.PrefixColumns(s§, \"p§\"), \"Id\")› in s¶"),
        (
            M,
            "",
            "Table.SplitColumn(Csv.Document(File.Contents(\"a.csv\"), [Columns = 999999999999]), \"a\", null, 999999999999)",
        ),
    ]);
}

#[test]
fn dax() {
    survive(&[
        (Dax, "dax-syntax", "«f(»"),
        (Dax, "dax-syntax", "«VAR a = »1"),
        (Dax, "", "«-»«NOT »1"),
        (Dax, "", "Orders[Day]«.[Year]»« ^ 2»"),
        (Dax, "", "VAR v0 = Orders «VAR v¶ = FILTER(v§, [Qty] > 1) »RETURN v¶"),
        (Dax, "", "SUM(Orders[Qty])«\n~\n[x§] + [x§]»"),
        (Dax, "", "VAR v0 = Orders ‹VAR v¶ = CROSSJOIN(v§, v§) ›RETURN v¶"),
        (Dax, "", "VAR v0 = Orders ‹VAR v¶ = UNION(v§, v§) ›RETURN v¶"),
        (Dax, "", "‹SUMX(Orders, CALCULATE(1, FILTER(Orders, ›1‹)))›"),
        (Dax, "dax-too-complex", "(a) => a‹\n~\n(a) => x§(a) + x§(a)›\n~\nx¶(Orders[Qty])"),
        (Dax, "", "(a) => x0(a) + x0(a)\n~\nx0(Orders[Qty])"),
    ]);
}

#[test]
fn mdx() {
    survive(&[
        (Mdx, "", "CREATE MEMBER Measures.x0 AS «Sum({»Measures.Net«})»;"),
        (Mdx, "", "CREATE MEMBER Measures.x0 AS «'AS »1;"),
        (Mdx, "", "CREATE SET s0 AS Measures.Net;‹CREATE SET s¶ AS {s§, s§};›"),
        (Mdx, "", "WITH MEMBER m0 AS Measures.Net« MEMBER m¶ AS m§ + m§» SELECT m¶ ON 0 FROM Sales"),
        (Mdx, "", "«SCOPE(Measures.Net); This = 1;»"),
        (Mdx, "", "SELECT Measures«.Net» ON 0 FROM «(SELECT FROM »Sales"),
    ]);
}

#[test]
fn sas() {
    survive(&[
        (Sas, "sas-limit", "%macro m0; data t; set s; run; %mend;‹%macro m¶; %m§ %m§ %mend;› %m¶"),
        (Sas, "sas-limit", "%macro m; %m %m %mend; %m"),
        (Sas, "sas-limit", "%macro m; ‹%do i§ = 1 %to 999; ›x;‹%end;› %mend; %m"),
        (Sas, "", "%let a = x;‹%let a = &a&a;› data t; set &a; run;"),
        (Sas, "", "%let a = %nrstr(&a&a); data t; set «&»a %unquote(&a); run;"),
        (Sas, "", "%let a = x;‹%let a = &a&a;› %let b = «&a.»;"),
        (Sas, "", "%let a = aa;‹%let a = %sysfunc(tranwrd(&a, a, &a));›"),
        (Sas, "", "%let a = %sysfunc(repeat(ab, 999999999999));"),
        (Sas, "", "«%macro m; »«%mend; »"),
        (Sas, "", "%macro m; «%if &a %then %do; »x;«%end; » %mend; %m"),
        (Sas, "", "%macro m; «%if &a = § %then x; %else »y; %mend; %m"),
        (Sas, "", "%let a = «%eval(»«(»1«))»;"),
        (Sas, "", "data t; set s; a = «f(»b«)»; c = «-»d; run;"),
        (Sas, "", "data t; set s; «do; »a = b; «end; »run;"),
        (Sas, "", "data t; set s; «if a = § then b = c; else »b = d; run;"),
        (Sas, "", "data t; set s; array v{9} a1-a9; ‹do i§ = 1 to 9; ›v{i0} = v{i1};‹end;› run;"),
        (Sas, "", "data t; set s1-s999999999; array v{999999999, 999999999}; keep a1-a999999999; run;"),
        (Sas, "", "proc sql; create table t as select «sum(»a«)» from s; quit;"),
        (Sas, "", "data t; set s«(where = »a«)»; run;"),
        (Sas, "", "proc sql; create table t as «select * from (»select a from s«)»; quit;"),
        (Sas, "", "proc sql; create table t0 as select a from s;‹create table t¶ as select * from t§ x, t§ y;› quit;"),
        (Sas, "", "data t0; set s; run;‹data t¶; merge t§ t§; run;› data l.u; set t¶; b = a; run;"),
        (Sas, "", "data t0; set s; run;«data t¶; set t§; run;» data l.u; set t¶; b = a; run;"),
    ]);
}

#[test]
fn ssis() {
    survive(&[
        (Ssis, "", "«(»1«)»"),
        (Ssis, "", "«-(DT_I4)»1"),
        (Ssis, "", "«TRUE ? 1 : »2"),
        (Ssis, "", "‹(DT_x + ›1"),
        (Ssis, "", "\"DELETE t\"«\n~\n@x§»"),
        (Ssis, "", "\"ab\"‹\n~\n@x§ + @x§›"),
        (Ssis, "", "\"aa\"‹\n~\nREPLACE(@x§, \"a\", @x§)›"),
        (Ssis, "", "@x60‹\n~\n@x§ + @x§›"),
        (Ssis, "", "TOKENCOUNT(REPLICATE(\"a\", 999999), REPLICATE(\"b\", 999999))"),
    ]);
}
