//! A password in a scanned file is found nowhere afterwards.

use std::fs;

use crate::support::Machine;

const PLANTED: &str = "Tr0ub4dor";

const PACKAGE: &str = r#"<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:ObjectName="Load" DTS:ExecutableType="Microsoft.Package">
<DTS:ConnectionManagers><DTS:ConnectionManager DTS:ObjectName="Shop" DTS:CreationName="OLEDB" DTS:DTSID="{1}"><DTS:ObjectData>
<DTS:ConnectionManager DTS:ConnectionString="Data Source=sql1;Initial Catalog=Shop;User ID=etl;Password=SECRET;">
<DTS:Password DTS:Name="Password" Sensitive="1">SECRET</DTS:Password></DTS:ConnectionManager>
</DTS:ObjectData></DTS:ConnectionManager></DTS:ConnectionManagers>
<DTS:Variables><DTS:Variable DTS:Namespace="User" DTS:ObjectName="FtpPassword"><DTS:VariableValue DTS:DataType="8">SECRET</DTS:VariableValue></DTS:Variable></DTS:Variables>
</DTS:Executable>"#;

const SOURCE: &str = "<RptDataSource Name='Shop'><ConnectionProperties><Extension>SQL</Extension>
<ConnectString>Data Source=sql1;Initial Catalog=Shop;Uid=etl;Pwd=SECRET</ConnectString></ConnectionProperties></RptDataSource>";

/// The last statement is not valid, so that a diagnostic is made beside the password.
const SCRIPT: &str = "CREATE LOGIN etl WITH PASSWORD = 'SECRET';
GO
CREATE VIEW dbo.Remote AS SELECT r.Total
FROM OPENROWSET('SQLNCLI', 'Server=sql2;Database=Far;Uid=etl;Pwd=SECRET;', 'SELECT Total FROM dbo.Orders') r;
GO
SELECT FROM OPENDATASOURCE('SQLNCLI', 'Data Source=sql2;User ID=etl;Password=SECRET') WHERE;
";

#[test]
fn a_planted_password_reaches_neither_neo4j_nor_the_output_nor_the_log() {
    let machine = Machine::on_shared_neo4j()
        .with("LINEAL_LOG__LEVEL", "debug")
        .with("LINEAL_LOG__LINEAGE", "true")
        .with("LINEAL_LOG__STATEMENT_TIMING", "true");
    for (path, text) in [("Load.dtsx", PACKAGE), ("Shop.rds", SOURCE), ("setup.sql", SCRIPT)] {
        machine.write(&format!("estate/{path}"), &text.replace("SECRET", PLANTED));
    }
    let served = machine.serve(&["estate"]);
    let stored = format!(
        "MATCH (n) WHERE n.project = '{}' RETURN properties(n) AS node, [(n)-[r]->() | properties(r)] AS edges",
        machine.project()
    );
    let commands: [&[&str]; 5] = [
        &["cypher", &stored, "--format", "json"],
        &["extract", "estate"],
        &["scan", "estate"],
        &["lineage", "dbo.Remote.Total", "--format", "json"],
        &["export", "edges"],
    ];
    let mut seen = Vec::new();
    for command in commands {
        let ran = machine.run(command);
        seen.extend([ran.err.clone(), ran.text()]);
    }
    assert!(seen[1].contains("Password=***") && seen[1].contains("PASSWORD = '***'"), "{}", seen[1]);
    drop(served);
    seen.push(fs::read_to_string(machine.path("serve.log")).unwrap());
    for text in seen {
        assert!(!text.contains(PLANTED), "{text}");
    }
}
