//! The parser on its own: the probes of `tests/syntax`, spans, recovery and limits.
//!
//! A probe is a paragraph of its dialect's file. Its first line lists the statements that it must give, outer ones
//! first. Each name like `c1`, `t1` or `v1` in it must reach the tree, and no name like `x1` may.

use std::collections::BTreeSet;

use lineal_model::{Document, Lines, Mappings, Platform, Snippet};
use lineal_sql::parse::{self, MAX_DEPTH};
use lineal_sql::syntax::*;

const PROBES: [(Platform, &str); 11] = [
    (Platform::TSql, include_str!("../syntax/tsql.sql")),
    (Platform::Postgres, include_str!("../syntax/postgres.sql")),
    (Platform::MySql, include_str!("../syntax/mysql.sql")),
    (Platform::Oracle, include_str!("../syntax/oracle.sql")),
    (Platform::Snowflake, include_str!("../syntax/snowflake.sql")),
    (Platform::BigQuery, include_str!("../syntax/bigquery.sql")),
    (Platform::Redshift, include_str!("../syntax/redshift.sql")),
    (Platform::Databricks, include_str!("../syntax/databricks.sql")),
    (Platform::DuckDb, include_str!("../syntax/duckdb.sql")),
    (Platform::Teradata, include_str!("../syntax/teradata.sql")),
    (Platform::Sqlite, include_str!("../syntax/sqlite.sql")),
];

fn probes() -> impl Iterator<Item = (Platform, &'static str)> {
    PROBES.into_iter().flat_map(|(platform, file)| file.split("\n\n").map(move |probe| (platform, probe)))
}

fn read(platform: Platform, text: &str) -> Parsed {
    parse::parse(&Snippet::of(&Document::new("s", "a.sql", text)), platform, &Mappings::default())
}

/// All statements, each before those that it holds.
fn flatten(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in statements {
        all.push(statement);
        let inner: Vec<&Vec<Statement>> = match &statement.kind {
            StatementKind::Block { body, handlers } => [body].into_iter().chain(handlers).collect(),
            StatementKind::If { branches, otherwise } => {
                branches.iter().map(|(_, body)| body).chain([otherwise]).collect()
            }
            StatementKind::Loop { body, .. }
            | StatementKind::ForEach { body, .. }
            | StatementKind::CreatePackage { body, .. } => vec![body],
            StatementKind::CreateRoutine(routine) => vec![&routine.body],
            _ => Vec::new(),
        };
        all.extend(inner.into_iter().flat_map(|body| flatten(body)));
    }
    all
}

fn outline(parsed: &Parsed) -> String {
    let kind = |statement: &&Statement| {
        format!("{:?}", statement.kind).chars().take_while(char::is_ascii_alphabetic).collect()
    };
    flatten(&parsed.statements).iter().map(kind).collect::<Vec<String>>().join(" ")
}

fn marked_names(text: &str) -> BTreeSet<&str> {
    let is_marked =
        |word: &&str| word.strip_prefix(['c', 't', 'v', 'x']).is_some_and(|rest| rest.parse::<u8>().is_ok());
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(is_marked).collect()
}

fn items(parsed: &Parsed) -> &[Item] {
    let select = flatten(&parsed.statements).into_iter().find_map(|statement| match &statement.kind {
        StatementKind::Query(query) => {
            if let Body::Select(select) = &query.body {
                Some(select)
            } else {
                None
            }
        }
        _ => None,
    });
    &select.unwrap_or_else(|| panic!("no SELECT: {:?}", parsed.diagnostics)).items
}

#[test]
fn probes_give_their_statements_and_names() {
    let mut faults = Vec::new();
    for (platform, probe) in probes() {
        let (parsed, heading) = (read(platform, probe), probe.lines().next().unwrap());
        let mut fault = |what: String| faults.push(format!("{platform:?} {heading}: {what}"));
        for diagnostic in &parsed.diagnostics {
            fault(format!("{} on line {}", diagnostic.message, Lines::new(probe).line(diagnostic.place.span.start)));
        }
        if outline(&parsed) != heading[3..] {
            fault(format!("gave {}", outline(&parsed)));
        }
        let tree = format!("{:?}", parsed.statements);
        let wanted: BTreeSet<_> = marked_names(probe).into_iter().filter(|name| !name.starts_with('x')).collect();
        let wrong: Vec<_> = wanted.symmetric_difference(&marked_names(&tree)).copied().collect();
        if !wrong.is_empty() {
            fault(format!("lost or invented {wrong:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_file_of_probes_shows_its_dialect() {
    for (platform, file) in PROBES {
        assert_eq!(
            lineal_sql::detect(file).first().map(|&(best, _)| best),
            Some(platform),
            "{:?}",
            lineal_sql::detect(file)
        );
    }
    assert_eq!(lineal_sql::detect("SELECT a FROM t -- NOLOCK\nWHERE b = 'varchar2(1)'"), []);
}

#[test]
fn spans_are_exact_bytes() {
    let values = [
        "f()",
        "CAST(é AS decimal(9, 2))",
        "(a + b)",
        "-a",
        "(SELECT max(a) FROM t)",
        "a IS NOT NULL",
        "a IN (1, 2)",
        "SUBSTRING(a FROM 1 FOR 2)",
        "CASE WHEN a THEN '日本' END",
        "sum(a) OVER (ORDER BY b DESC ROWS 1 PRECEDING)",
        "a::int /* ü */ +\r\n\tb[1]",
        "NOT EXISTS (SELECT 1)",
        "a ->> 'k'",
        "a BETWEEN 1 AND 2",
        "DATE '2024-01-01'",
    ];
    let query = format!("SELECT {} FROM t", values.map(|value| format!("{value} AS n")).join(", "));
    let doubled = |text: &str| text.replace('\'', "''");
    for (text, is_quoted) in [
        (format!("-- ß\n{query}"), false),
        (format!("CREATE PROCEDURE p() AS $ü${query}$ü$"), false),
        (format!("CREATE PROCEDURE p() AS '{}'", doubled(&query)), true),
    ] {
        let parsed = read(Platform::Postgres, &text);
        assert_eq!(items(&parsed).len(), values.len());
        for (item, wanted) in items(&parsed).iter().zip(values) {
            let Item::Value { value, alias: Some(alias) } = item else { panic!("{item:?}") };
            assert_eq!(&text[value.span.range()], if is_quoted { doubled(wanted) } else { wanted.into() });
            assert_eq!(&text[alias.span.range()], "n");
        }
    }
}

#[test]
fn equals_in_a_select_list_names_or_assigns() {
    let parsed = read(Platform::TSql, "SELECT TOP (1) 'n' = a, @x = b, @y += c, IIF(d = e, 1, 0) FROM t");
    let [
        Item::Value { alias: Some(alias), .. },
        Item::Assign { variable, .. },
        Item::Assign { value, .. },
        Item::Value { alias: None, .. },
    ] = items(&parsed)
    else {
        panic!("{parsed:?}");
    };
    assert_eq!((&*alias.name.text, &*variable.name.text), ("n", "@x"));
    assert!(matches!(&value.kind, ExprKind::Concat(parts) if parts[0].kind == ExprKind::Variable("@y".into())));
}

#[test]
fn indentation_inside_quotes_is_kept() {
    for (text, kept) in [("SELECT\n  'a -- b\n  c'", "a -- b\\n  c"), ("SELECT\n  \"a\n\tc\"", "a\\n\\tc")] {
        assert!(format!("{:?}", items(&read(Platform::Postgres, text))).contains(kept));
    }
}

#[test]
fn markers_are_numbered_through_the_whole_text() {
    let parsed = read(Platform::TSql, "PRINT ? -- ?\nGO\nPRINT '?' SELECT ?, ?");
    let kinds: Vec<_> = items(&parsed).iter().map(|item| format!("{item:?}")).collect();
    assert!(kinds[0].contains("Placeholder(1)") && kinds[1].contains("Placeholder(2)"), "{kinds:?}");
}

#[test]
fn sqlcmd_variables_take_their_latest_value() {
    let text =
        ":setvar Db \"One\"\nDROP TABLE [$(Db)].s.t\nGO\n:setvar db Two\nDROP TABLE $(Db).s.t_$(Year)_x, $(Unset).s.t";
    let mappings = Mappings { values: [("year".into(), "2024".into())].into(), ..Mappings::default() };
    let parsed = parse::parse(&Snippet::of(&Document::new("s", "a.sql", text)), Platform::TSql, &mappings);
    let names = parsed.statements.iter().flat_map(|statement| match &statement.kind {
        StatementKind::Drop(tables) => tables.iter().map(|table| table.name.to_string()),
        other => panic!("{other:?}"),
    });
    assert_eq!(names.collect::<Vec<_>>(), ["One.s.t", "Two.s.t_2024_x", "$(Unset).s.t"]);
}

#[test]
fn a_bad_statement_costs_only_itself() {
    let bad = [
        "INSERT INTO t SELECT a b c FROM s",
        "UPDATE t SET a = (1 + WHERE b = 2",
        "SELECT a FROM (SELECT b FROM (SELECT c,, d FROM s) x) y",
        "INSERT INTO t VALUES ('unclosed)",
        "MERGE INTO t USING s ON 1 = 1 WHEN MATCHED THEN UPDATE SET a = WHEN NOT MATCHED THEN INSERT VALUES (1)",
    ];
    let routines = [
        (Platform::TSql, "CREATE PROC p AS BEGIN", "END"),
        (Platform::Oracle, "CREATE PROCEDURE p IS BEGIN", "END;"),
        (Platform::MySql, "CREATE PROCEDURE p() BEGIN", "END"),
        (Platform::Postgres, "CREATE PROCEDURE p() AS $$ BEGIN", "END $$"),
    ];
    for ((platform, head, tail), bad) in routines.into_iter().flat_map(|routine| bad.map(|bad| (routine, bad))) {
        let text = format!("{head}\nDELETE FROM t;\n{bad};\nTRUNCATE TABLE t;\n{tail}");
        let parsed = read(platform, &text);
        let lines: Vec<_> =
            parsed.diagnostics.iter().map(|fault| Lines::new(&text).line(fault.place.span.start)).collect();
        assert_eq!((&*outline(&parsed), &lines[..]), ("CreateRoutine Block Delete Truncate", &[3][..]), "{text}");
    }
    let unended =
        read(Platform::TSql, "INSERT t (a b c) + SELECT 1 UPDATE t SET a = CASE WHEN , THEN 1 END IF 1 = DELETE t");
    assert_eq!((&*outline(&unended), unended.diagnostics.len()), ("If Delete", 3));
}

#[test]
fn a_stray_quote_does_not_turn_later_statements_inside_out() {
    for (platform, end) in [(Platform::TSql, "\nGO\n"), (Platform::Postgres, ";\n")] {
        let parsed =
            read(platform, &["SELECT 'a", "DELETE FROM t WHERE b = 'c'", "INSERT INTO t VALUES ('d')"].join(end));
        assert_eq!((&*outline(&parsed), parsed.diagnostics.len()), ("Delete Insert", 1));
    }
}

#[test]
fn a_block_that_spans_many_pieces_stays_whole() {
    let inserts = "INSERT INTO t VALUES (1);\n".repeat(1000);
    for (platform, head, tail) in
        [(Platform::TSql, "CREATE PROC p AS", "\nGO\n"), (Platform::BigQuery, "IF a THEN", "END IF;")]
    {
        let parsed = read(platform, &format!("{inserts}{head} {inserts}{tail}{inserts}"));
        assert_eq!((parsed.statements.len(), flatten(&parsed.statements).len()), (2001, 3001));
        assert_eq!(parsed.diagnostics, []);
    }
}

/// Runs on as little stack as a thread of Windows' has.
fn on_small_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, test).unwrap())
    });
}

#[test]
fn long_chains_are_flat() {
    on_small_stack(|| {
        let sum = read(Platform::Postgres, &format!("SELECT a{}", " + a - b * 2 || c".repeat(2000)));
        assert!(
            matches!(items(&sum), [Item::Value { value: Expr { kind: ExprKind::Operation(terms), .. }, .. }] if terms.len() == 6000)
        );
        let union = format!("SELECT a FROM t{}", " UNION ALL SELECT a FROM t".repeat(5000));
        let branches = read(Platform::TSql, &union).statements;
        assert!(
            matches!(&branches[0].kind, StatementKind::Query(query) if matches!(&query.body, Body::Set(all) if all.len() == 5001))
        );
        assert_eq!(read(Platform::TSql, &format!("{union} UNION")).diagnostics.len(), 1);
        let ladder = read(Platform::TSql, &"IF a = 1 DELETE t ELSE ".repeat(2000));
        assert_eq!((ladder.statements.len(), ladder.diagnostics.len()), (1, 0));
    });
}

#[test]
fn nesting_past_the_limit_is_a_diagnostic() {
    let shapes = [
        ("SELECT ", "(", "1", ")"),
        ("SELECT ", "f(", "1", ")"),
        ("SELECT ", "- ", "1", ""),
        ("SELECT ", "", "a", "::int"),
        ("SELECT ", "CASE WHEN a THEN 1 ELSE ", "1", " END"),
        ("", "SELECT * FROM (", "SELECT 1", ") t"),
        ("", "WITH a AS (", "SELECT 1", ") SELECT 1"),
        ("", "", "SELECT * FROM t", " UNPIVOT (a FOR b IN (c)) u"),
        ("", "BEGIN ", "SELECT 1;", " END;"),
        ("", "IF a THEN ", "SELECT 1;", " END IF;"),
    ];
    on_small_stack(|| {
        for (head, open, middle, close) in shapes {
            let nested =
                |depth| read(Platform::Snowflake, &[head, &open.repeat(depth), middle, &close.repeat(depth)].concat());
            assert_eq!(nested(MAX_DEPTH / 2 - 5).diagnostics, [], "{open}{close}");
            let codes: Vec<_> = nested(MAX_DEPTH * 10).diagnostics.iter().map(|fault| fault.code).collect();
            assert_eq!(codes, [parse::TOO_DEEP], "{open}{close}");
        }
    });
}

/// Whatever is done to a probe, reading it ends, and every span lies in the text.
#[test]
fn mutated_probes_never_panic() {
    const SPARE: [&str; 16] =
        ["(", ")", ";", "'", "\"", "[", "{", "/*", "$$", "é", "\nGO\n", "\n/\n", "BEGIN ", "END ", ".", "\\"];
    let rounds = std::env::var("LINEAL_MUTATIONS").map_or(4000, |rounds| rounds.parse().unwrap());
    let probes: Vec<_> = probes().collect();
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let ((own, probe), (other, donor)) = (*random.choice(&probes).unwrap(), *random.choice(&probes).unwrap());
        let split = |text: &'static str| text.split_inclusive([' ', '\n', '(', ')', ',', '.']).collect::<Vec<_>>();
        let (mut words, donor) = (split(probe), split(donor));
        for _ in 0..random.usize(1..8) {
            let at = random.usize(..=words.len());
            let run = at..(at + random.usize(..4)).min(words.len());
            match random.u8(..7) {
                0 => words.truncate(at),
                1 => drop(words.drain(..at)),
                2 => drop(words.drain(run)),
                3 => words[run].reverse(),
                4 => words.insert(at, random.choice(SPARE).unwrap()),
                _ => drop(words.splice(run, random.choice(&donor).copied())),
            }
        }
        let (text, platform) = (words.concat(), if random.u8(..4) == 0 { other } else { own });
        let parsed = std::panic::catch_unwind(|| (lineal_sql::detect(&text), read(platform, &text)).1);
        let parsed = parsed.unwrap_or_else(|_| panic!("seed {seed}, {platform:?}:\n{text}"));
        let statements = flatten(&parsed.statements).into_iter().map(|statement| statement.span);
        for span in statements.chain(parsed.diagnostics.iter().map(|fault| fault.place.span)) {
            assert!(text.get(span.range()).is_some(), "seed {seed}, {platform:?}, {span:?}:\n{text}");
        }
    }
}
