//! Generated SQL of great size or depth is ordinary input.

use lineal_model::Platform;

use crate::support::bind;

fn joined(count: usize, separator: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(separator)
}

#[test]
fn an_expression_of_5000_terms() {
    let (columns, sum) = (joined(5000, ", ", |n| format!("c{n} int")), joined(5000, " + ", |n| format!("c{n} * 2")));
    let lineage = bind(
        Platform::Postgres,
        &format!("CREATE TABLE t ({columns}); CREATE VIEW v AS SELECT {sum} AS total FROM t;"),
    );
    assert_eq!(lineage.sources("v.total").len(), 5000);
}

#[test]
fn a_union_of_1000_branches() {
    for list in ["a", "*"] {
        let branches = joined(1000, " UNION ALL ", |n| format!("SELECT {list} FROM t{n}"));
        let lineage = bind(Platform::Postgres, &format!("CREATE VIEW v AS SELECT a FROM ({branches}) u;"));
        assert_eq!(lineage.sources("v.a").len(), 1000);
    }
}

#[test]
fn a_chain_of_500_views_defined_from_the_top_down() {
    let views = joined(500, "\n", |n| format!("CREATE VIEW v{n} AS SELECT * FROM v{};", n + 1));
    let lineage = bind(Platform::Postgres, &format!("{views} CREATE TABLE v500 (a int, b text);"));
    assert_eq!(lineage.sources("v0.b"), ["public.v1.b"]);
    assert_eq!(lineage.graph.element(lineage.named("v0.b")).data_type.as_deref(), Some("text"));
}

#[test]
fn chains_that_double_at_each_step_do_not_blow_up() {
    let ctes = joined(200, ", ", |n| {
        format!(
            "c{} AS (SELECT x.a + y.a AS a, STRUCT(x.s AS l, y.s AS r) AS s FROM c{n} x JOIN c{n} y ON x.a = y.a)",
            n + 1
        )
    });
    let lineage = bind(
        Platform::BigQuery,
        &format!("CREATE VIEW d.v AS WITH c0 AS (SELECT a, s FROM d.t), {ctes} SELECT * FROM c200;"),
    );
    assert_eq!(
        (lineage.sources("v.a"), lineage.sources("v.s")),
        (vec!["d.t.a".to_string()], vec!["d.t.s".to_string()])
    );

    let doubling = "SET @s = @s + @s\n".repeat(100);
    let lineage = bind(Platform::TSql, &format!("DECLARE @s varchar(max) = 'PRINT 1 '\n{doubling}EXEC (@s)"));
    assert_eq!(lineage.codes(), ["dynamic-sql"]);
}

#[test]
fn calls_that_multiply_at_each_step_stop_at_the_limit() {
    let calls = |n: usize| joined(if n < 2 { 130 } else { 1 }, " + ", |_| format!("dbo.f{}(@v)", n + 1));
    let function = |n| format!("CREATE FUNCTION f{n} (@v int) RETURNS int AS BEGIN RETURN {} END\nGO\n", calls(n));
    let view = "CREATE VIEW v AS SELECT dbo.f0(a) AS b FROM t";
    let lineage = bind(Platform::TSql, &(joined(3, "", function) + view));
    assert_eq!(lineage.sources("v.b"), ["dbo.t.a"]);
    assert!(lineage.codes().iter().all(|&code| code == "call-limit") && !lineage.codes().is_empty());
}

#[test]
fn dynamic_sql_that_runs_itself_stops_at_the_limit() {
    let lineage = bind(Platform::TSql, "DECLARE @s varchar(99) = 'INSERT t (a) SELECT b FROM s EXEC (@s)' EXEC (@s)");
    assert_eq!((lineage.sources("t.a"), lineage.codes()), (vec!["dbo.s.b".to_string()], vec!["call-limit"]));
}

#[test]
fn nested_loops_do_not_multiply() {
    let open = joined(24, "", |n| {
        format!("SET @v{n} = 0 WHILE 1 = 1 BEGIN INSERT t (a) VALUES (@v{n}) SELECT @v{n} = c{n} FROM s\n")
    });
    let lineage = bind(Platform::TSql, &(open + &"END ".repeat(24)));
    assert_eq!(lineage.sources("t.a").len(), 24);
}

#[test]
fn a_long_procedure_is_not_run_again_for_each_of_many_calls() {
    let procedure = format!("CREATE PROC p @v int AS {} INSERT t (a) VALUES (@v)\nGO\n", "SET @n = 1\n".repeat(8000));
    let calls = joined(30, "\n", |n| format!("SELECT @v = c{n} FROM s EXEC p @v"));
    let lineage = bind(Platform::TSql, &(procedure + &calls));
    // A call that is cut is reported, and its argument still reaches the table through the parameter.
    assert!(lineage.codes().len() > 20 && lineage.codes().iter().all(|&code| code == "call-limit"));
    assert_eq!(lineage.sources("t.a").len(), 30);
}

#[test]
fn a_late_row_of_seed_data_is_read_if_it_differs_in_more_than_its_constants() {
    let mut random = fastrand::Rng::with_seed(5);
    for platform in [Platform::TSql, Platform::Postgres, Platform::MySql, Platform::Snowflake] {
        for _ in 0..10 {
            let mut rows: Vec<String> =
                (0..200).map(|n| format!("({n}.5, 'é, (it''s); -- {n}', upper('x{n}'))")).collect();
            rows[random.usize(..100)] = "(1, /* ) */ 'a', 'b')".into();
            rows[random.usize(100..200)] = "((SELECT max(x) FROM s), 'a', 'b')".into();
            let rows = rows.join([",", ",\n   ", "\n, "][random.usize(..3)]);
            let lineage = bind(
                platform,
                &format!("INSERT INTO t (a, b, c) VALUES {rows};\nINSERT INTO u (d) SELECT b + 1 FROM t;"),
            );
            assert_eq!(lineage.codes(), [""; 0]);
            assert_eq!(lineage.sources("t.a").len(), 1);
            let edge = lineage.incoming(lineage.named("u.d"), lineal_model::EdgeType::Derives).next().unwrap();
            assert_eq!(lineage.text(edge), "b + 1");
        }
    }
}
