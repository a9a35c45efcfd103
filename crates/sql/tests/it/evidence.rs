//! What the graph says besides which column comes from which: steps, spans, roles, types and ids.

use std::collections::BTreeSet;

use lineal_model::{EdgeType, Kind, Platform, Role};

use crate::support::{Lineage, bind, bind_files};

const TABLES: &str = "CREATE TABLE s (a int, b varchar(10), c money, d date)
CREATE TABLE t (x money, y varchar(5))
GO
";

fn tsql(text: &str) -> Lineage {
    bind_files(Platform::TSql, &[TABLES, text], |_, _, _| {})
}

/// Each edge of a kind into an element, as its source's name, its role and its code.
fn edges<'l>(lineage: &'l Lineage, name: &str, kind: EdgeType) -> Vec<(&'l str, Option<Role>, &'l str)> {
    let describe =
        |edge: &lineal_model::Edge| (lineage.graph.element(edge.from).name.as_str(), edge.role, lineage.text(edge));
    lineage.incoming(lineage.named(name), kind).map(describe).collect()
}

#[test]
fn an_edge_has_its_role_and_the_span_of_its_expression() {
    let lineage = tsql(
        "CREATE VIEW v AS SELECT a AS same, CAST(c AS decimal(9, 2)) AS changed, SUM(c) AS total,
        RANK() OVER (ORDER BY d) AS place, CASE WHEN a > 0 THEN b END AS chosen
        FROM s JOIN t ON t.y = s.b WHERE (x > 1) GROUP BY a, c ORDER BY d",
    );
    let derives = |name| edges(&lineage, name, EdgeType::Derives);
    assert_eq!(derives("v.same"), [("a", Some(Role::Identity), "a")]);
    assert_eq!(derives("v.changed"), [("c", Some(Role::Transformation), "CAST(c AS decimal(9, 2))")]);
    assert_eq!(derives("v.total"), [("c", Some(Role::Aggregation), "SUM(c)")]);
    assert_eq!(derives("v.place"), [("d", Some(Role::Window), "RANK() OVER (ORDER BY d)")]);
    let case = "CASE WHEN a > 0 THEN b END";
    assert_eq!(derives("v.chosen"), [("a", Some(Role::Condition), case), ("b", Some(Role::Transformation), case)]);
    let influences = [
        ("a", Some(Role::Group), "a"),
        ("b", Some(Role::Join), "t.y = s.b"),
        ("c", Some(Role::Group), "c"),
        ("d", Some(Role::Sort), "d"),
        ("x", Some(Role::Filter), "(x > 1)"),
        ("y", Some(Role::Join), "t.y = s.b"),
    ];
    assert_eq!(edges(&lineage, "v", EdgeType::Influences), influences);
    assert!(lineage.graph.edges.iter().all(|edge| edge.via == Some(lineage.named("v"))));
}

#[test]
fn types_and_positions_pass_through_views_casts_and_result_sets() {
    let lineage = tsql(
        "CREATE VIEW v AS SELECT y AS wide, CONVERT(char(3), x) AS cut FROM t UNION ALL SELECT b, 'abc' FROM s
        GO
        CREATE PROC p AS SELECT cut, MAX(wide) AS widest FROM v GROUP BY cut",
    );
    let facts = |name| {
        let element = lineage.graph.element(lineage.named(name));
        (element.kind, element.data_type.as_deref(), element.ordinal)
    };
    assert_eq!(facts("v.wide"), (Kind::Column, Some("varchar(10)"), Some(0)));
    assert_eq!(facts("v.cut"), (Kind::Column, Some("char(3)"), Some(1)));
    assert_eq!(facts("p.Result set.widest"), (Kind::ResultColumn, Some("varchar(10)"), Some(1)));
}

#[test]
fn a_temporary_table_is_a_step_but_influences_and_feeds_go_past_it() {
    let lineage = tsql(
        "CREATE PROC p AS SELECT c * 2 AS twice, a INTO #w FROM s WHERE d IS NULL
        INSERT t (x) SELECT twice + 1 FROM #w WHERE a > 0",
    );
    assert_eq!(edges(&lineage, "t.x", EdgeType::Derives), [("twice", Some(Role::Transformation), "twice + 1")]);
    assert_eq!(edges(&lineage, "#w.twice", EdgeType::Derives), [("c", Some(Role::Transformation), "c * 2")]);
    let sources =
        |kind| lineage.incoming(lineage.named("t"), kind).map(|edge| lineage.graph.path(edge.from)).collect::<Vec<_>>();
    assert_eq!(sources(EdgeType::Influences), ["dbo.s.a", "dbo.s.d"]);
    assert_eq!(sources(EdgeType::Feeds), ["dbo.s"]);
    let via = lineage.graph.incoming(lineage.named("t.x"))[0].via.unwrap();
    assert_eq!(lineage.graph.path(via), "dbo.p.INSERT t");
    assert!(lineage.graph.incoming(lineage.named("p")).is_empty());
}

#[test]
fn callers_run_what_they_call_and_give_values_to_its_parameters() {
    let lineage = tsql(
        "CREATE PROC put @v money AS INSERT t (x) VALUES (@v)
        GO
        CREATE PROC outer1 AS DECLARE @m money = (SELECT MAX(c) FROM s) EXEC put @m EXEC elsewhere.run EXEC sp_who2",
    );
    assert_eq!(edges(&lineage, "put", EdgeType::Runs), [("outer1", None, "put")]);
    assert_eq!(edges(&lineage, "put.@v", EdgeType::Derives), [("c", Some(Role::Aggregation), "@m")]);
    assert!(lineage.graph.element(lineage.named("elsewhere.run")).external);
    assert_eq!(lineage.all_named("sp_who2").count(), 0);
}

#[test]
fn ids_do_not_depend_on_formatting_or_on_the_order_of_files() {
    let code = "CREATE FUNCTION f (@n int) RETURNS int AS BEGIN RETURN @n + 1 END\nGO\nCREATE PROC p AS SET NOCOUNT ON \
        SELECT dbo.f(a) AS n INTO #w FROM s INSERT t (x) SELECT dbo.f(n) FROM #w SELECT * FROM t";
    let reformatted =
        code.replace(" SELECT", "\n/* moved */\n  select").replace("SET NOCOUNT ON", "PRINT 'x' DECLARE @i int");
    let ids = |lineage: Lineage| {
        let id = |index| lineage.graph.element(index).id.to_string();
        let edges =
            lineage.graph.edges.iter().map(|edge| format!("{} {} {:?}", id(edge.from), id(edge.to), edge.via.map(id)));
        lineage.graph.elements.iter().map(|element| element.id.to_string()).chain(edges).collect::<BTreeSet<_>>()
    };
    assert_eq!(ids(tsql(code)), ids(bind_files(Platform::TSql, &[&reformatted, TABLES], |_, _, _| {})));
}

#[test]
fn a_column_that_a_table_lacks_is_reported_at_its_name_and_not_invented() {
    let lineage = tsql("CREATE PROC p AS\nINSERT t (x, gone)\nSELECT s.lost, a FROM s");
    let messages: Vec<_> =
        lineage.graph.diagnostics.iter().map(|one| (one.code.as_str(), one.line, one.message.as_str())).collect();
    assert_eq!(
        messages,
        [("unknown-column", 2, "t has no column gone."), ("unknown-column", 3, "s has no column lost.")]
    );
    assert_eq!(lineage.all_named("lost").chain(lineage.all_named("gone")).count(), 0);
}

#[test]
fn what_is_guessed_is_marked() {
    let lineage = tsql(
        "INSERT t SELECT * FROM ext.unlisted
        GO
        CREATE PROC p @db sysname AS EXEC ('INSERT out1 (v) SELECT a FROM ' + @db + '.dbo.s') EXEC ('INSERT out2 (v) SELECT a FROM s')",
    );
    let inferred =
        |name| lineage.incoming(lineage.named(name), EdgeType::Derives).map(|edge| edge.inferred).collect::<Vec<_>>();
    assert_eq!((inferred("t.x"), inferred("out1.v"), inferred("out2.v")), (vec![true], vec![true], vec![false]));
    assert_eq!(edges(&lineage, "out2.v", EdgeType::Derives), [("a", Some(Role::Identity), "a")]);
    assert_eq!(lineage.codes(), ["unknown-column-order", "dynamic-sql"]);
}

#[test]
fn a_file_feeds_the_table_that_it_is_loaded_into() {
    let lineage = bind(
        Platform::Postgres,
        "CREATE TABLE t (a int); COPY t FROM '/in/a.csv'; COPY (SELECT a AS b FROM t) TO '/out/b.csv';",
    );
    let feeds: Vec<_> = edges(&lineage, "public.t", EdgeType::Feeds).into_iter().map(|(name, ..)| name).collect();
    assert_eq!(feeds, ["a.csv"]);
    assert_eq!(lineage.sources("b.csv.b"), ["public.t.a"]);
}

#[test]
fn a_load_gives_inferred_edges_to_the_columns_that_it_fills() {
    let lineage = bind(
        Platform::Postgres,
        "CREATE TABLE t (a int, b int); COPY t (b) FROM '/in/some.csv'; COPY t FROM '/in/all.csv';
        COPY u (c) FROM '/in/u.csv';",
    );
    assert_eq!(lineage.sources("t.a"), ["/in.all.csv.a"]);
    assert_eq!(lineage.sources("t.b"), ["/in.all.csv.b", "/in.some.csv.b"]);
    assert_eq!(lineage.sources("public.u.c"), ["/in.u.csv.c"]);
    assert!(lineage.graph.edges.iter().all(|edge| edge.inferred == (edge.kind == EdgeType::Derives)));
}

#[test]
fn the_servers_own_procedures_are_no_part_of_the_estate() {
    let lineage = tsql("USE msdb; EXEC dbo.sp_add_job 'a'; EXEC dbo.sysmail_add_profile_sp; USE dw; EXEC dbo.sp_load");
    let procedures = lineage.graph.elements.iter().filter(|element| element.kind == Kind::Procedure);
    assert_eq!(procedures.map(|element| element.name.as_str()).collect::<Vec<_>>(), ["sp_load"]);
}

#[test]
fn views_in_a_circle_give_one_graph_whatever_is_bound_first() {
    let views = [
        "CREATE VIEW a AS SELECT *, 1 AS own FROM b, c;",
        "CREATE VIEW b AS SELECT * FROM a;",
        "CREATE VIEW c AS SELECT *, own + 1 AS more FROM b;",
        "CREATE VIEW d AS SELECT more FROM c;",
    ];
    let ids = |lineage: Lineage| lineage.graph.elements.into_iter().map(|element| element.id).collect::<Vec<_>>();
    let first = bind(Platform::Postgres, &views.concat());
    assert_eq!(first.sources("d.more"), ["public.c.more"]);
    let (first, mut random) = (ids(first), fastrand::Rng::with_seed(3));
    for _ in 0..12 {
        let mut shuffled = views;
        random.shuffle(&mut shuffled);
        assert_eq!(ids(bind(Platform::Postgres, &shuffled.concat())), first);
    }
}
