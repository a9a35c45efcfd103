use super::*;

fn warnings(ddl: &str, components: &[Component]) -> Vec<String> {
    let estate = Estate::new(&[("P.dtsx", &package(&[flow("F", components)])), ("d.sql", &format!("USE D {ddl}"))]);
    assert!(estate.codes().iter().all(|&code| code == "truncation"), "{:?}", estate.graph.diagnostics);
    estate.graph.diagnostics.into_iter().map(|finding| finding.message).collect()
}

#[test]
fn a_loss_is_reported_once_where_it_happens() {
    let components = [
        read("s", "src", &["a dataType=wstr length=100"]),
        Component::plain("c")
            .input("s", &["s.a"])
            .output(&["a dataType=str length=20: Expression=(DT_STR,20,1252)#{s.a}"]),
        write("t", "c", &["c.a>a"]),
    ];
    let found = warnings("CREATE TABLE src (a nvarchar(100)) CREATE TABLE t (a varchar(20))", &components);
    assert_eq!(found, ["a of c is varchar(20), but D.dbo.src.a is nvarchar(100)."]);
}

#[test]
fn wide_columns_on_the_way_and_deliberate_cuts_raise_no_alarm() {
    let made = [
        "wide dataType=wstr length=500: SourceInputColumnLineageID=#{s.a}|FastParse=false",
        "digits dataType=wstr length=50: Expression=(DT_WSTR,50)#{s.n}",
        "cut dataType=wstr length=3: Expression=[LEFT](#{s.a},3)",
        "label dataType=wstr length=50: Expression=(DT_WSTR,50)\"x\"",
        "total dataType=i8: AggregationColumnId=#{s.n}|AggregationType=4",
    ];
    let components = [
        read("s", "src", &["a dataType=wstr length=50", "n dataType=i4"]),
        Component::plain("c").input("s", &["s.a", "s.n"]).output(&made),
        write("t", "c", &["c.wide>a", "c.digits>b", "c.cut>c", "c.label>d", "c.total>e"]),
    ];
    let ddl =
        "CREATE TABLE src (a varchar(10), n int) CREATE TABLE t (a char(10), b char(12), c char(3), d char(1), e int)";
    assert_eq!(warnings(ddl, &components), [""; 0]);
}

#[test]
fn the_ddl_beats_what_the_package_saved() {
    let components = [read("s", "src", &["p dataType=numeric precision=9 scale=2"]), write("t", "s", &["s.p>p"])];
    let found = warnings("CREATE TABLE src (p decimal(9,4)) CREATE TABLE t (p decimal(5,2))", &components);
    assert_eq!(found.len(), 2);
    assert!(found.contains(&"p of s is numeric(9,2), but D.dbo.src.p is decimal(9,4).".into()), "{found:?}");
}

#[test]
fn sql_loads_can_be_asked_the_same() {
    let sql = "CREATE TABLE a (x varchar(9)) CREATE TABLE b (x varchar(5)) INSERT b SELECT x FROM a";
    let estate = Estate::new(&[("d.sql", sql)]);
    let losses = lineal_readers::truncation::losses(&estate.graph, |_| true);
    let found: Vec<_> = losses.iter().map(|loss| (loss.arriving.element, loss.edge.to)).collect();
    assert_eq!(found, [(estate.one("a.x"), estate.one("b.x"))]);
    assert_eq!(estate.codes(), [""; 0]);
}
