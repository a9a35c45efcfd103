//! SQL that a reader has found inside a package, a report or a model.

use lineal_model::{
    Connection, Document, EdgeType, Evidence, Fragment, Key, Kind, ObjectName, Platform, RowColumn, Rowset, Snippet,
    Source,
};
use lineal_sql::{Catalog, Embedded};

use crate::support::{Lineage, bind_files};

const DATABASE: &str = "CREATE TABLE s (a int, b varchar(10), c money)
CREATE TABLE t (x int, y int)
GO
CREATE PROC report @scale int, @top money = NULL OUTPUT AS
EXEC audit.note 'started'
SELECT @top = MAX(c) FROM s
IF @scale > 0 SELECT b AS label, a * @scale AS size FROM s WHERE c > 0
ELSE SELECT b AS label, c AS size FROM s
SELECT COUNT(x) AS n FROM t";

fn connection() -> Connection {
    Connection::new(Platform::TSql, None, None)
}

fn embedded(name: &str, sql: &str, documents: &[Document], out: &mut Fragment) -> Embedded {
    let owner = out.define(Key::ROOT, Kind::Dataset, name).key;
    Embedded::new(Snippet::computed(sql, documents[0].whole()), connection(), owner)
}

/// Gives the owner a field for each column.
fn publish(embedded: &Embedded, rows: &Rowset, out: &mut Fragment) {
    let evidence = Evidence::new(embedded.owner, embedded.code.whole());
    for column in &rows.columns {
        let field = out.define(embedded.owner, Kind::Field, &column.name).key;
        out.fill_member(column, field, evidence);
    }
    out.fill_object(rows, embedded.owner, evidence);
}

fn column(catalog: &Catalog, name: &str, documents: &[Document], out: &mut Fragment) -> Vec<Source> {
    let table = catalog.table(&connection(), &ObjectName::parse("t"), documents[0].whole(), out);
    table.rows.column(name, out).unwrap().sources
}

fn read(reader: impl Fn(&Catalog, &[Document], &mut Fragment)) -> Lineage {
    let lineage = bind_files(Platform::TSql, &[DATABASE], reader);
    assert_eq!(lineage.codes(), [""; 0]);
    lineage
}

#[test]
fn each_caller_reads_a_procedures_result_sets_with_its_own_arguments() {
    let lineage = read(|catalog, documents, out| {
        for name in ["x", "y"] {
            let mut sql = embedded(name, "EXEC report @scale = @given", documents, out);
            sql.parameters.push(("given".into(), column(catalog, name, documents, out)));
            let results = catalog.run(&sql, out);
            assert_eq!(results.iter().map(|rows| rows.columns.len()).collect::<Vec<_>>(), [2, 1]);
            assert_eq!(results[0].columns[0].data_type.as_deref(), Some("varchar(10)"));
            publish(&sql, &results[0], out);
        }
    });
    assert_eq!(lineage.sources("x.size"), ["dbo.s.a", "dbo.s.c", "dbo.t.x"]);
    assert_eq!(lineage.sources("y.size"), ["dbo.s.a", "dbo.s.c", "dbo.t.y"]);
    let steps = lineage.incoming(lineage.named("x.label"), EdgeType::Derives).map(|edge| lineage.graph.path(edge.from));
    assert_eq!(steps.collect::<Vec<_>>(), ["dbo.report.Result set.label"; 2]);
    assert_eq!(lineage.incoming(lineage.named("report"), EdgeType::Runs).count(), 2);
}

#[test]
fn an_output_argument_fills_its_placeholder() {
    let lineage = read(|catalog, documents, out| {
        let mut sql = embedded("task", "EXEC report ?, ? OUTPUT", documents, out);
        sql.positional = vec![Vec::new(); 2];
        let sources = catalog.run_with_outputs(&sql, out).positional.remove(1);
        let columns = vec![RowColumn { name: "top".into(), sources, ..RowColumn::default() }];
        publish(&sql, &Rowset { columns, ..Rowset::default() }, out);
    });
    assert_eq!(lineage.sources("task.top"), ["dbo.s.c"]);
}

#[test]
fn given_rows_are_read_by_name_and_a_driver_feeds_what_is_written() {
    let lineage = read(|catalog, documents, out| {
        let rows =
            catalog.run(&embedded("source", "SELECT a + 1 AS n FROM s WHERE c > 0", documents, out), out).remove(0);
        let mut sql = embedded("load", "INSERT t (x) SELECT n FROM work.given", documents, out);
        sql.relations.push(("work.given".into(), rows.clone()));
        catalog.run(&sql, out);

        let mut sql = embedded("command", "UPDATE other SET v = ?", documents, out);
        let twice =
            catalog.expression(&Snippet::computed("n * 2", documents[0].whole()), &connection(), sql.owner, &rows, out);
        (sql.positional, sql.driver) = (vec![twice.sources], rows);
        catalog.run(&sql, out);
    });
    for (table, column) in [("dbo.t", "t.x"), ("dbo.other", "other.v")] {
        assert_eq!(lineage.sources(column), ["dbo.s.a"]);
        let from = |kind| {
            lineage.incoming(lineage.named(table), kind).map(|edge| lineage.graph.path(edge.from)).collect::<Vec<_>>()
        };
        assert_eq!((from(EdgeType::Feeds), from(EdgeType::Influences)), (vec!["dbo.s".into()], vec!["dbo.s.c".into()]));
    }
}

#[test]
fn a_procedure_that_nobody_defined_has_the_columns_that_are_asked_of_it() {
    let lineage = read(|catalog, documents, out| {
        let sql = embedded("set", "EXEC remote.totals 1", documents, out);
        let columns = vec![catalog.run(&sql, out)[0].column("amount", out).unwrap()];
        publish(&sql, &Rowset { columns, ..Rowset::default() }, out);
    });
    assert_eq!(lineage.graph.path(lineage.graph.incoming(lineage.named("set.amount"))[0].from), "remote.totals.amount");
}
