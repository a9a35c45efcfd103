use lineal_model::EdgeType::{Feeds, Influences};

use super::*;

const NONE: [&str; 0] = [];

#[test]
fn a_source_obeys_its_access_mode() {
    let listed = |mode| {
        format!(
            "AccessMode={mode}|OpenRowset=old|OpenRowsetVariable=User::T|SqlCommand=SELECT b AS a FROM q|SqlCommandVariable=User::Q"
        )
    };
    for (mode, expected) in ["D.dbo.old.a", "D.dbo.named.a", "D.dbo.q.b", "D.dbo.v.c"].into_iter().enumerate() {
        let source = Component::new("s", "{DB}", &listed(mode)).output(&["a"]);
        let flow = flow("F", &[source, write("t", "s", &["s.a>x"])]);
        let estate = estate(&[variable("T", "named"), variable("Q", "SELECT c AS a FROM v"), flow]);
        assert_eq!(estate.sources("t.x"), [expected]);
        assert_eq!(estate.codes(), NONE);
    }
}

#[test]
fn a_column_replaced_in_place_differs_by_path() {
    let estate = estate(&[flow(
        "F",
        &[
            read("s", "src", &["a", "b", "A"]),
            Component::plain("copy").input("s", &[]).output(&[]).branch("other", &[]),
            Component::plain("d")
                .input(
                    "copy",
                    &["s.a usageType=readWrite: Expression=[UPPER](#{s.b})|FriendlyExpression=UPPER(b)", "s.b"],
                )
                .output(&[])
                .branch("failed isErrorOut=true", &["ErrorCode"]),
            write("changed", "d", &["s.a>x"]),
            write("kept", "other", &["s.a>x"]),
            write("errors", "failed", &["s.a>x", "failed.ErrorCode>code"]),
        ],
    )]);
    assert_eq!(estate.sources("changed.x"), ["D.dbo.src.b"]);
    assert_eq!(estate.sources("kept.x"), estate.sources("errors.x"));
    assert_eq!(estate.sources("kept.x").concat().to_lowercase(), "d.dbo.src.a");
    assert_eq!(estate.sources("errors.code"), NONE);
    assert!(estate.evidence("F.d.a")[0].contains("UPPER(b)"));
}

#[test]
fn lookups_and_splits_decide_rows_and_give_no_value() {
    let estate = estate(&[flow(
        "F",
        &[
            read("s", "src", &["code", "n", "m"]),
            Component::new("l", "{DB}", "CacheType=0|SqlCommand=select * from dim")
                .input("s", &["s.code: JoinToReferenceColumn=code"])
                .output(&["key: CopyFromReferenceColumn=id"]),
            Component::plain("split")
                .input("l", &["s.n", "s.m"])
                .branch("first: Expression=#{s.n} > 0|EvaluationOrder=0", &[])
                .branch("second: Expression=#{s.m} > 0|EvaluationOrder=1", &[]),
            write("one", "first", &["l.key>k"]),
            write("two", "second", &["l.key>k"]),
        ],
    )]);
    assert_eq!(estate.sources("one.k"), ["D.dbo.dim.id"]);
    assert_eq!(estate.direct(Feeds, "dbo.one"), ["D.dbo.dim", "D.dbo.src"]);
    assert_eq!(estate.direct(Influences, "dbo.one"), ["D.dbo.dim.code", "scan.P.F.s.code", "scan.P.F.s.n"]);
    assert!(estate.direct(Influences, "dbo.two").contains(&"scan.P.F.s.m".into()));
}

#[test]
fn each_transform_maps_its_own_columns() {
    let cases: &[(&[&str], &[&str], &[&str])] = &[
        (&["s.a", "s.b"], &["x: SourceInputColumnLineageID=#{s.a}|FastParse=false"], &["a"]),
        (&["s.a", "s.b: NewSortKeyPosition=1"], &["x: SortColumnId=#{s.a}"], &["a"]),
        (&["s.a", "s.b"], &["x: copyColumnId=#{s.b}"], &["b"]),
        (&["s.a", "s.b"], &["x: InputColumnLineageId=#{s.b}|MapFlags=512"], &["b"]),
        (&["s.a", "s.b"], &["x: AggregationColumnId=#{s.b}|AggregationType=4"], &["b"]),
        (&["s.a", "s.b"], &["x: InputId=#{s.a}|ColumnType=5"], &["a"]),
        (&["s.a", "s.b"], &["x: AggregationColumnId=0|AggregationType=2"], &[]),
        (
            &["s.a: PivotUsage=2", "s.b: PivotUsage=3", "s.c: PivotUsage=1"],
            &["x: SourceColumn=#{s.b}|PivotKeyValue=1"],
            &["a", "b"],
        ),
        (
            &["s.a: DestinationColumn=#{t.x}", "s.b: DestinationColumn=#{t.x}", "s.c: DestinationColumn=#{t.y}"],
            &["x", "y"],
            &["a", "b"],
        ),
        (&["s.a: DestinationColumn=#{t.y}"], &["x: PivotKey=true", "y"], &[]),
        (&["s.a", "s.c"], &["x: Expression=[ISNULL](#{s.a}) ? \"#{s.b}\" : #{s.c}"], &["a", "c"]),
    ];
    for (inputs, outputs, expected) in cases {
        let transform = Component::plain("t").input("s", inputs).output(outputs);
        let estate =
            estate(&[flow("F", &[read("s", "src", &["a", "b", "c"]), transform, write("out", "t", &["t.x>x"])])]);
        let expected: Vec<_> = expected.iter().map(|name| format!("D.dbo.src.{name}")).collect();
        assert_eq!(estate.sources("out.x"), expected, "{outputs:?}");
        assert_eq!(estate.codes(), NONE);
    }
}

#[test]
fn unions_and_joins_keep_their_sides_apart() {
    let estate = estate(&[flow(
        "F",
        &[
            read("l", "lefts", &["k sortKeyPosition=1", "v"]),
            read("r", "rights", &["k sortKeyPosition=1", "v"]),
            read("o", "others", &["k", "v"]),
            Component::new("j", "", "NumKeyColumns=1")
                .input("l", &["l.k", "l.v"])
                .input("r", &["r.k", "r.v"])
                .output(&["k: InputColumnID=#{j-in0/l.k}", "v: InputColumnID=#{j-in1/r.v}"]),
            Component::plain("u")
                .input("j", &["j.v: OutputColumnLineageID=#{u.v}"])
                .input("o", &["o.k: OutputColumnLineageID=#{u.v}"])
                .output(&["v", "unfilled"]),
            write("out", "u", &["u.v>v", "u.unfilled>n"]),
        ],
    )]);
    assert_eq!(estate.sources("out.v"), ["D.dbo.others.k", "D.dbo.rights.v"]);
    assert_eq!(estate.sources("out.n"), NONE);
    assert_eq!(estate.direct(Influences, "dbo.out"), ["scan.P.F.l.k", "scan.P.F.r.k"]);
}

#[test]
fn a_command_fills_its_markers_in_order() {
    let command = Component::new("c", "{DB}", "SqlCommand=UPDATE t SET x = ? WHERE id = ?")
        .input("s", &["s.id>Param_1", "s.v>Param_0"])
        .output(&[]);
    let estate = estate(&[flow("F", &[read("s", "src", &["id", "v"]), command])]);
    assert_eq!(estate.sources("t.x"), ["D.dbo.src.v"]);
    assert_eq!(estate.direct(Feeds, "dbo.t"), ["D.dbo.src"]);
}

#[test]
fn values_cross_files_workbooks_and_caches() {
    let raw = r"AccessMode=0|FileName=C:\w\rows.raw|FileNameVariable=";
    let estate = estate(&[
        manager("X", "EXCEL", r#"Data Source=C:\in\Plan.xlsx;Extended Properties="Excel 12.0;HDR=YES";"#, ""),
        manager("Out", "FLATFILE", r"C:\out\plan.csv", ""),
        manager("Cache", "CACHE", "", ""),
        flow(
            "One",
            &[
                Component::new("x", "{X}", "AccessMode=2|SqlCommand=SELECT Target AS t FROM `Q1 Plan$A1:C9`")
                    .output(&["t"]),
                Component::new("raw", "", raw).input("x", &["x.t"]),
                read("s", "dim", &["id"]),
                Component::new("fill", "{Cache}", "").input("s", &["s.id: CacheColumnName=key"]).output(&[]),
            ],
        ),
        flow(
            "Two",
            &[
                Component::new("r", "", raw).output(&["t"]),
                Component::new("l", "{Cache}", "CacheType=0|SqlCommand=select * from stale")
                    .input("r", &[])
                    .output(&["k: CopyFromReferenceColumn=key"]),
                Component::new("w", "{Out}", "").input("l", &["r.t>Target", "l.k>Key"]),
            ],
        ),
        after("One", "Two"),
    ]);
    assert_eq!(estate.sources("rows.raw.t"), ["C:/in.Plan.xlsx.Q1 Plan.Target"]);
    assert_eq!(estate.sources("plan.csv.Target"), ["C:/w.rows.raw.t"]);
    assert_eq!(estate.sources("plan.csv.Key"), ["D.dbo.dim.id"]);
    assert_eq!(estate.direct(Feeds, "plan.csv"), ["C:/w.rows.raw", "D.dbo.dim"]);
    assert_eq!(estate.codes(), NONE);
}

#[test]
fn ado_net_odbc_and_xml_name_their_data_in_their_own_ways() {
    let estate = estate(&[
        manager("Pg", "ODBC", "Driver={PostgreSQL Unicode};Server=h;Database=crm", ""),
        flow(
            "F",
            &[
                Component::new("o", "{Pg}", "AccessMode=1|TableName=old|SqlCommand=select a::text as b from leads")
                    .output(&["b"]),
                Component::new("ado", "{DB}", r#"TableOrViewName="stg"."Lead""#).input("o", &["o.b>B"]),
                Component::new("x", "", r"AccessMode=0|XMLData=C:\in\o.xml|XMLDataVariable=")
                    .branch("Order", &["Id"])
                    .branch("Line", &["Id"]),
                write("lines", "Line", &["Line.Id>Id"]),
            ],
        ),
    ]);
    assert_eq!(estate.sources("stg.Lead.B"), ["crm.public.leads.a"]);
    assert_eq!(estate.sources("lines.Id"), ["C:/in.o.xml.Line.Id"]);
}

#[test]
fn a_source_reads_a_cube() {
    let query = "AccessMode=2|OpenRowset=|SqlCommand=SELECT [Measures].[Net] ON 0 FROM [Sales]";
    let source = Component::new("s", "{Olap}", query).output(&[]);
    let columns = r#"<output refId="s"><outputColumns><outputColumn name="n" lineageId="1" externalMetadataColumnId="2"/>
        </outputColumns><externalMetadataColumns><externalMetadataColumn id="2" name="[Measures].[Net]"/>
        </externalMetadataColumns></output>"#;
    let olap = manager("Olap", "OLEDB", "Provider=MSOLAP.8;Initial Catalog=Cubes", "");
    let estate = estate(&[olap, flow("F", &[Component { outputs: vec![columns.into()], ..source }])]);
    assert_eq!(estate.direct(lineal_model::EdgeType::Derives, "s.n"), ["Cubes.Sales.Net"]);
}

#[test]
fn a_script_is_followed_as_far_as_its_assignments_show() {
    let code =
        "class Main : UserComponent { void Row() { var t = Row.FirstName.Trim(); Row.Short = t + \"b\"; Fill(Row); } }";
    let script = Component::new("t", "", "").input("s", &["s.First_Name", "s.b"]).output(&["Short", "Other"]);
    let head = format!(
        r#"<properties><property name="SourceCode"><arrayElement>{code}</arrayElement></property></properties>"#
    );
    let script = Component { head, ..script };
    let estate = estate(&[flow("F", &[read("s", "src", &["First_Name", "b"]), script])]);
    assert_eq!(estate.sources("t.Short"), ["D.dbo.src.First_Name"]);
    assert_eq!(estate.sources("t.Other"), ["D.dbo.src.First_Name", "D.dbo.src.b"]);
    assert!(estate.graph.incoming(estate.one("t.Short"))[0].inferred);
    assert_eq!(estate.codes(), ["ssis-opaque"]);
}

#[test]
fn columns_that_are_gone_are_reported() {
    let components = [read("s", "src", &["a", "gone"]), write("t", "s", &["s.a>a", "s.lost>b"])];
    let estate =
        Estate::new(&[("P.dtsx", &package(&[flow("F", &components)])), ("d.sql", "USE D CREATE TABLE src (a int)")]);
    assert_eq!(estate.sources("t.a"), ["D.dbo.src.a"]);
    assert_eq!(estate.codes(), ["ssis-broken-flow", "unknown-column"]);
}
