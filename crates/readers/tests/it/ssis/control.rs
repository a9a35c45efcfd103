use lineal_model::EdgeType::{Feeds, Runs};
use serde_json::Value;

use super::*;
use crate::estate::zip;

const NONE: [&str; 0] = [];
const RESULT: &str = r#"<ResultBinding ResultName="0" DtsVariableName="User::V"/>"#;
const PARAMETER: &str = r#"<ParameterBinding ParameterName="0" DtsVariableName="User::V" ParameterDirection="Input"/>"#;

const ROASTERY: &str = include_str!("../../../../../examples/roastery/etl/LoadWarehouse.dtsx");

fn one_row(name: &str, query: &str) -> String {
    sql(name, query, RESULT).replace("<SqlTaskData", r#"<SqlTaskData ResultType="ResultSetType_SingleRow""#)
}

#[test]
fn a_variable_that_is_used_twice_joins_nothing() {
    let estate = estate(&[
        variable("V", ""),
        sql("D", "INSERT late (x) VALUES (?)", PARAMETER),
        one_row("C", "SELECT MAX(b) FROM s"),
        sql("B", "INSERT early (x) VALUES (?)", PARAMETER),
        one_row("A", "SELECT MAX(a) FROM s"),
        after("A", "B") + &after("B", "C") + &after("C", "D"),
    ]);
    assert_eq!(estate.sources("early.x"), ["D.dbo.s.a"]);
    assert_eq!(estate.sources("late.x"), ["D.dbo.s.b"]);
}

#[test]
fn an_output_parameter_fills_its_variable() {
    let tasks = [
        variable("V", ""),
        sql("A", "EXEC dbo.Latest ? OUTPUT", &PARAMETER.replace("Input", "Output")),
        sql("B", "INSERT t (x) VALUES (?)", PARAMETER),
        after("A", "B"),
    ];
    let procedure = "USE D\nGO\nCREATE PROC Latest @at int OUTPUT AS SELECT @at = MAX(a) FROM s";
    assert_eq!(Estate::new(&[("P.dtsx", &package(&tasks)), ("d.sql", procedure)]).sources("t.x"), ["D.dbo.s.a"]);
}

#[test]
fn a_loop_hands_on_a_recordset_column_by_column() {
    let recordset = Component::new("keep", "", "VariableName=User::Rows").input("s", &["s.a", "s.b"]);
    let each = format!(
        r#"<Executable refId="Each" ObjectName="Each">
        <ForEachEnumerator><ObjectData><FEEADO VarName="User::Rows"/></ObjectData></ForEachEnumerator>
        <ForEachVariableMapping ValueIndex="1" VariableName="User::V"/>{}</Executable>"#,
        sql("Put", "INSERT t (x) VALUES (?)", PARAMETER)
    );
    let fill = flow("F", &[read("s", "src", &["a", "b"]), recordset]);
    let estate = estate(&[variable("Rows", ""), variable("V", ""), fill, each, after("F", "Each")]);
    assert_eq!(estate.sources("t.x"), ["D.dbo.src.b"]);
}

#[test]
fn expressions_beat_saved_values_and_mappings_beat_parameters() {
    let parameters = r#"<SSIS:Parameters xmlns:SSIS="www.microsoft.com/SqlServer/SSIS"><SSIS:Parameter SSIS:Name="Db">
        <SSIS:Properties><SSIS:Property SSIS:Name="Value">Live</SSIS:Property></SSIS:Properties></SSIS:Parameter></SSIS:Parameters>"#;
    let shared = manager("Shared", "OLEDB", "Initial Catalog=Old", &set_by("InitialCatalog", "@[$Project::Db]"));
    let data = r#"<SqlTaskData Connection="{Shared}" SqlStatementSource="DELETE stale"/>"#;
    let text = package(&[
        variable("Table", "unset"),
        task("Set", r#"<ExpressionTask Expression='@[User::Table] = "s" + (DT_WSTR,1)(1 + 1)'/>"#, ""),
        task("Load", data, &set_by("SqlStatementSource", r#""INSERT t (x) SELECT a FROM " + @Table"#)),
        after("Set", "Load"),
    ]);
    let files = [("P.dtsx", text.as_str()), ("Project.params", parameters), ("Shared.conmgr", &shared)];
    assert_eq!(Estate::new(&files).sources("t.x"), ["Live.dbo.s2.a"]);
    assert_eq!(Estate::new(&files).codes(), NONE);
    assert_eq!(Estate::mapped(&files, r#"values = { "$Project::Db" = "Test" }"#).sources("t.x"), ["Test.dbo.s2.a"]);
}

#[test]
fn a_value_that_only_a_run_knows_is_noted() {
    let data = r#"<SqlTaskData Connection="{DB}" SqlStatementSource=""/>"#;
    let load = task("Load", data, &set_by("SqlStatementSource", r#""INSERT t (x) SELECT a FROM s WHERE id > " + @V"#));
    let estate = estate(&[variable("V", ""), one_row("A", "SELECT MAX(x) FROM t"), load, after("A", "Load")]);
    assert_eq!(estate.sources("t.x"), ["D.dbo.s.a"]);
    assert_eq!(estate.codes(), ["ssis-run-time-value"]);
}

#[test]
fn a_2005_package_is_read_with_its_configuration() {
    let package = r##"<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts"><DTS:Property DTS:Name="EnableConfig">-1</DTS:Property>
      <DTS:ConnectionManager><DTS:Property DTS:Name="ObjectName">DB</DTS:Property><DTS:Property DTS:Name="DTSID">{1}</DTS:Property>
        <DTS:Property DTS:Name="CreationName">OLEDB</DTS:Property><DTS:ObjectData><DTS:ConnectionManager>
        <DTS:Property DTS:Name="ConnectionString">Data Source=.;Initial Catalog=Dev;</DTS:Property>
      </DTS:ConnectionManager></DTS:ObjectData></DTS:ConnectionManager>
      <DTS:Configuration><DTS:Property DTS:Name="ConfigurationType">1</DTS:Property>
        <DTS:Property DTS:Name="ConfigurationString">C:\cfg\Prod.dtsConfig</DTS:Property></DTS:Configuration>
      <DTS:Executable><DTS:Property DTS:Name="ObjectName">F</DTS:Property><DTS:ObjectData><pipeline><components>
        <component id="1" name="s"><properties><property name="OpenRowset">src</property><property name="AccessMode">0</property></properties>
          <connections><connection connectionManagerID="{1}"/></connections><outputs><output id="2">
          <outputColumns><outputColumn id="3" name="renamed" lineageId="3" externalMetadataColumnId="4"/></outputColumns>
          <externalMetadataColumns><externalMetadataColumn id="4" name="a"/></externalMetadataColumns></output></outputs></component>
        <component id="5" name="d"><inputs><input id="6"><inputColumns><inputColumn id="7" lineageId="3"/></inputColumns></input></inputs>
          <outputs><output id="8" synchronousInputId="6"><outputColumns><outputColumn id="9" name="x" lineageId="9">
          <properties><property name="Expression">-#3</property></properties></outputColumn></outputColumns></output></outputs></component>
      </components><paths><path startId="2" endId="6"/></paths></pipeline></DTS:ObjectData></DTS:Executable></DTS:Executable>"##;
    let configuration = r#"<DTSConfiguration><Configuration Path="\Package.Connections[DB].Properties[ConnectionString]">
      <ConfiguredValue>Data Source=.;Initial Catalog=Prod;User ID=u;Password=hunter2;</ConfiguredValue></Configuration></DTSConfiguration>"#;
    let estate = Estate::new(&[("P.dtsx", package), ("Prod.dtsConfig", configuration)]);
    assert_eq!(estate.sources("d.x"), ["Prod.dbo.src.a"]);
    assert!(!format!("{:?}{:?}", estate.graph, estate.documents).contains("hunter2"));
}

#[test]
fn passwords_are_masked_and_the_rest_is_read() {
    let secret = r#"<Password Name="Password" Sensitive="1">hunter2</Password>"#;
    let estate = estate(&[
        manager("Own", "OLEDB", "Data Source=.;User ID=u;Password=hunter2;Initial Catalog=E;", secret),
        variable("FtpPassword", "hunter2"),
        variable("Target", "Data Source=.;User ID=u;Pwd=hunter2;"),
        sql("A", "INSERT t (x) SELECT a FROM s", "").replace("{DB}", "{Own}"),
    ]);
    assert_eq!(estate.sources("t.x"), ["E.dbo.s.a"]);
    assert!(!format!("{:?}{:?}", estate.graph, estate.documents).contains("hunter2"));
}

#[test]
fn a_package_runs_its_neighbour_inside_an_archive() {
    let call = "<ExecutePackageTask><UseProjectReference>True</UseProjectReference><PackageName>Load It.dtsx</PackageName>
        <ParameterAssignment><ParameterName>Batch</ParameterName><BindedVariableOrParameterName>User::V</BindedVariableOrParameterName>
        </ParameterAssignment></ExecutePackageTask>";
    let main =
        package(&[variable("V", ""), one_row("A", "SELECT id FROM runs"), task("Call", call, ""), after("A", "Call")]);
    let parameter = r#"<PackageParameters><PackageParameter ObjectName="Batch"/></PackageParameters>"#.into();
    let child =
        package(&[parameter, sql("B", "INSERT t (x) VALUES (?)", &PARAMETER.replace("User::V", "$Package::Batch"))]);
    let manifest = r#"<Project xmlns="www.microsoft.com/SqlServer/SSIS"><Properties><Property Name="Name">Etl</Property></Properties></Project>"#;
    let entries = [
        ("Main.dtsx", main.as_bytes()),
        ("Load%20It.dtsx", child.as_bytes()),
        ("@Project.manifest", manifest.as_bytes()),
    ];
    let estate = Estate::saved(&[("build.ispac", &zip(&entries)), ("other/Load It.dtsx", child.as_bytes())]);
    assert_eq!(estate.direct(Runs, "Etl.Load It"), ["Etl.Main.Call"]);
    assert_eq!(estate.sources("t.x"), ["D.dbo.runs.id"]);

    let source = package(&[]);
    let estate = Estate::saved(&[
        ("build.ispac", &zip(&entries)),
        ("s/Etl.dtproj", b"<Project/>"),
        ("s/Main.dtsx", source.as_bytes()),
    ]);
    assert_eq!(estate.direct(Runs, "Etl.Load It"), NONE);
}

#[test]
fn bulk_insert_fills_columns_in_order() {
    let fields = r#"><FlatFileColumns><FlatFileColumn ObjectName="p"/><FlatFileColumn ObjectName="q"/></FlatFileColumns></ConnectionManager></ObjectData>"#;
    let file = manager("In", "FLATFILE", r"C:\in\a.csv", "").replace("/></ObjectData>", fields);
    let data = r#"<BulkInsertTaskData SourceConnectionName="{In}" DestinationConnectionName="{DB}" DestinationTableName="[D].[dbo].[t]"/>"#;
    let estate = Estate::new(&[
        ("P.dtsx", &package(&[file, task("Bulk", data, "")])),
        ("d.sql", "USE D CREATE TABLE t (x int, y int)"),
    ]);
    assert_eq!(estate.sources("t.y"), ["C:/in.a.csv.q"]);
    assert_eq!(estate.direct(Feeds, "dbo.t"), ["C:/in.a.csv"]);
}

#[test]
fn the_edges_of_a_disabled_task_are_guesses() {
    let estate =
        estate(
            &[sql("A", "INSERT t (x) SELECT a FROM s", "").replace("<Executable", r#"<Executable Disabled="True""#)],
        );
    assert_eq!(estate.element("P.A").detail("disabled"), Some("true"));
    assert!(estate.graph.incoming(estate.one("t.x"))[0].inferred);
}

#[test]
fn what_cannot_be_read_costs_one_diagnostic() {
    let encrypted = "<EncryptedData Salt='x'><CipherData><CipherValue>AAAA</CipherValue></CipherData></EncryptedData>";
    assert_eq!(Estate::new(&[("P.dtsx", encrypted)]).codes(), ["encrypted-package"]);
    assert_eq!(Estate::new(&[("P.dtsx", &ROASTERY[..3000])]).codes(), ["malformed-xml"]);

    let tasks = [
        manager("Crm", "ODBC", "Dsn=crm", ""),
        (sql("A", "DELETE a", "") + &sql("B", "DELETE t", "")).replace("{DB}", "{Crm}"),
    ];
    let files = [("P.dtsx", &*package(&tasks))];
    let estate = Estate::new(&files);
    assert_eq!(estate.codes(), ["unresolved-connection"]);
    assert!(estate.graph.diagnostics[0].help.contains(r#""Crm" = { database"#));
    assert_eq!(Estate::mapped(&files, "connections.Crm = { database = 'C' }").codes(), NONE);
}

#[test]
fn designs_name_their_elements_and_keep_saved_positions() {
    let inner =
        [sql("A/B", "", ""), flow("F", &[read("s", "src", &[]), write("t", "s", &[])]), after("A/B", "F")].concat();
    let layout = r#"<DesignTimeProperties><![CDATA[<Objects><NodeLayout Id="A/B" Size="100,40" TopLeft="5,5"/>
        <NodeLayout Id="F" Size="120,40" TopLeft="305,15"/></Objects>]]></DesignTimeProperties>"#;
    let estate = estate(&[format!(r#"<Executable refId="Box" ObjectName="Box">{inner}</Executable>"#), layout.into()]);
    let design = |name: &str| {
        let design: Value = serde_json::from_str(estate.element(name).detail("design").unwrap()).unwrap();
        for node in design["nodes"].as_array().unwrap() {
            let id = format!("{}/{}", estate.element("P").id, node["id"].as_str().unwrap());
            assert_eq!(estate.graph.element(estate.graph.find(&id).unwrap()).name, node["name"].as_str().unwrap());
        }
        design
    };
    let (control, data) = (design("P"), design("F"));
    let number = |design: &Value, node: usize, name: &str| design["nodes"][node][name].as_i64().unwrap();
    assert_eq!(control["nodes"][2]["parent"], control["nodes"][0]["id"]);
    assert_eq!(control["paths"][0]["to"], control["nodes"][2]["id"]);
    assert_eq!(number(&control, 2, "x") - number(&control, 1, "x"), 300);
    assert!(number(&control, 0, "width") > number(&control, 2, "x") + 120);
    assert!(number(&data, 0, "y") > number(&data, 1, "y") + number(&data, 1, "height"));
}

#[test]
fn damaged_packages_never_fail_the_reader() {
    let (mut random, pieces) = (fastrand::Rng::with_seed(7), ROASTERY.split('"').collect::<Vec<_>>());
    for _ in 0..60 {
        let mut pieces = pieces.clone();
        for _ in 0..25 {
            let mut value = || random.usize(1..pieces.len() / 2) * 2 + 1;
            let (one, other) = (value().min(pieces.len() - 2), value().min(pieces.len() - 2));
            pieces[one] = pieces[other];
        }
        // The estate checks that nothing is reported as a fault of lineal's.
        assert!(!Estate::new(&[("P.dtsx", &pieces.join("\""))]).codes().is_empty());
    }
}
