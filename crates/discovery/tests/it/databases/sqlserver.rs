//! SQL Server, with rows written here in place of a server's. Every query must parse, and give as many columns as
//! its rows have.

use std::io::Write;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use lineal_discovery::databases::{Database, Error, Session, Sink};
use lineal_discovery::{Sampling, Settings};
use lineal_model::{EdgeType, Mappings, Place, Platform, Snippet};
use lineal_sql::syntax::{Body, StatementKind};

use super::{Crawled, LONG, column, connection, range};

type Rows = Vec<Vec<Option<Vec<u8>>>>;

/// From cells between `|`. An empty one is null.
fn rows(lines: &[&str]) -> Rows {
    let cell = |text: &str| (!text.is_empty()).then(|| text.as_bytes().to_vec());
    lines.iter().map(|line| line.split('|').map(cell).collect()).collect()
}

struct Server {
    database: String,
    /// Queries that hold this are refused.
    denied: &'static str,
    asked: Arc<Mutex<Vec<String>>>,
}

/// How many columns a batch's last statement selects.
fn width(sql: &str) -> Option<usize> {
    let parsed =
        lineal_sql::parse::parse(&Snippet::computed(sql, Place::default()), Platform::TSql, &Mappings::default());
    assert!(parsed.diagnostics.is_empty(), "{sql}\n{:#?}", parsed.diagnostics);
    let StatementKind::Query(query) = &parsed.statements.last()?.kind else { return None };
    let mut body = &query.body;
    loop {
        body = match body {
            Body::Select(select) => return Some(select.items.len()),
            Body::Set(branches) => &branches[0].1,
            _ => return None,
        };
    }
}

const LOAD: &str = r#"<Executable refId="Package">
<ConnectionManager ObjectName="DB" DTSID="{DB}" CreationName="OLEDB"><ObjectData>
<ConnectionManager ConnectionString="Data Source=dev;Initial Catalog=Dev;Provider=SQLNCLI11.1;"/></ObjectData></ConnectionManager>
<PackageParameter ObjectName="Target"><Property Name="ParameterValue">Unset</Property></PackageParameter>
<Executable refId="Copy" ObjectName="Copy"><PropertyExpression Name="SqlStatementSource">"INSERT " + @[$Package::Target] +
" (Amount) SELECT Net FROM " + @[$Project::Source]</PropertyExpression>
<ObjectData><SqlTaskData Connection="{DB}" SqlStatementSource="SELECT 1"/></ObjectData></Executable></Executable>"#;

const PARAMETERS: &str = r#"<SSIS:Parameters xmlns:SSIS="www.microsoft.com/SqlServer/SSIS"><SSIS:Parameter SSIS:Name="Source">
<SSIS:Properties><SSIS:Property SSIS:Name="Value">Unset</SSIS:Property></SSIS:Properties></SSIS:Parameter></SSIS:Parameters>"#;

fn ispac() -> Vec<u8> {
    let manifest = r#"<SSIS:Project xmlns:SSIS="www.microsoft.com/SqlServer/SSIS"/>"#;
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("Load%20All.dtsx", LOAD), ("Project.params", PARAMETERS), ("@Project.manifest", manifest)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const REPORT: &str = "/Finance/Net|2|\u{feff}<Report><DataSources><DataSource Name=\"S\"><ConnectionProperties>\
    <DataProvider>SQL</DataProvider><ConnectString>Data Source=dev;Initial Catalog=Dev</ConnectString>\
    </ConnectionProperties></DataSource></DataSources><DataSets>\
    <DataSet Name=\"Own\"><Query><DataSourceName>S</DataSourceName><CommandText>SELECT Net FROM Orders</CommandText></Query>\
    <Fields><Field Name=\"F\"><DataField>Net</DataField></Field></Fields></DataSet>\
    <DataSet Name=\"Borrowed\"><SharedDataSet><SharedDataSetReference>Stale</SharedDataSetReference></SharedDataSet>\
    <Fields><Field Name=\"G\"><DataField>H</DataField></Field></Fields></DataSet></DataSets></Report>\0";

const DATASET: &str = "/Sets/Gross|8|<SharedDataSet><DataSet Name=\"\"><Query><DataSourceReference>Stale</DataSourceReference>\
    <CommandText>SELECT Gross FROM Orders</CommandText></Query><Fields><Field Name=\"H\"><DataField>Gross</DataField></Field>\
    </Fields></DataSet></SharedDataSet>";

const SOURCE: &str = "/Sources/Live|5|<DataSourceDefinition><Extension>SQL</Extension>\
    <ConnectString>Data Source=sql01\\PROD;Initial Catalog=Shop;Password=Xy7-planted</ConnectString></DataSourceDefinition>";

impl Server {
    fn answer(&mut self, sql: &str) -> Rows {
        let has = |mark: &str| sql.contains(mark);
        if let Some(name) = sql.strip_prefix("USE ") {
            self.database = name.trim_matches(['[', ']']).into();
        }
        match self.database.as_str() {
            _ if sql.starts_with("USE ") || sql.starts_with("SET ") => Vec::new(),
            _ if has("sys.databases") => rows(&["HR|0", "msdb|1", "Reports|1", "Shop|1", "SSISDB|1"]),
            name if has("'report cache'") => {
                let roles = [("msdb", "jobs"), ("Reports", "reports"), ("SSISDB", "packages")];
                rows(&[&format!(
                    "{name}|{}",
                    roles.iter().find(|role| role.0 == name).map_or("objects", |role| role.1)
                )])
            }
            "Shop" if has("dm_db_index_usage_stats") => rows(&["1|2026-01-01T00:00:00 2025-01-01T00:00:00 2"]),
            "Shop" if has("sys.sql_modules") => rows(&[
                "1|Shop|dbo|Orders|table|One row an order||1|2|",
                "2|Shop|mart|Sums]; --|table|||1|9000000|",
                "3|Shop|mart|Load|procedure||CREATE PROC Load @rows dbo.Ids READONLY AS\r\nINSERT [Sums]]; --] SELECT Net FROM dbo.Sales|0||",
                "4|Shop|dbo|Sales|synonym||CREATE SYNONYM [dbo].[Sales] FOR [dbo].[Orders]|0||",
                "5|Shop|dbo|Secret|view|||0||",
                "6|Shop|dbo|Ids|type|||0||",
            ]),
            "Shop" if has("sys.computed_columns") => rows(&[
                "1|Net|decimal(10,2)|decimal|Before tax|0||1",
                "1|Gross|numeric(13,3)|numeric||0|AS ([Net]*(1.2))|1",
                "1|Placed|datetimeoffset(7)|datetimeoffset||0||1",
                "1|Version|timestamp|timestamp||0||1",
                "1|Paid|bit|bit||0||1",
                "1|Salary|money|money||0||0",
                "2|Id|int|int||1|IDENTITY|1",
                "2|Total|money|money||0||1",
                "5|Hidden|nvarchar(max)|nvarchar||0||1",
                "6|Id|int|int||0||",
            ]),
            "Shop" if has("sys.foreign_key_columns") => rows(&["2|Total|dbo.Orders.Net"]),
            _ if has("COUNT_BIG") => rows(&["2"]),
            _ if has("FROM [Shop].[dbo].[Orders]") => rows(&[
                "-250e-2|-3000e-3|2024-03-01T23:30:00.1234567-02:00|1",
                "1050e-2|12600e-3|2024-03-04T00:00:00Z|0",
            ]),
            _ if has("TABLESAMPLE SYSTEM (0.01111111 PERCENT)") => rows(&["1|2"; 900]),
            _ if has("FROM [Shop].[mart].[Sums]]; --]") => rows(&["1|2", "2|3"]),
            "msdb" if has("sysjobsteps") => rows(&[
                r#"Night's/load|Packages|SSIS|/ISSERVER "\"\SSISDB\Finance\ETL\Load All.dtsx\"" /SERVER sql01|master"#,
                "Night's/load|Sums|TSQL|EXEC mart.Load; PRINT 'done'\r\nGO\r\nALTER LOGIN x WITH PASSWORD = 'Xy7-planted'|Shop",
                "Night's/load|Copy|CmdExec|bcp x out y -U etl -P Xy7-planted|",
            ]),
            "msdb" if has("sysschedules") => rows(&["Night's/load|Daily|1|4|1|1|0|0|0|20240101|99991231|23000|235959"]),
            "msdb" if has("sysjobs") => rows(&["Night's/load|0|Fills the mart"]),
            "SSISDB" if has("object_parameters") => rows(&[
                "7||Source|dbo.Orders",
                "7||Source|dbo.Orders",
                "7|Other.dtsx|Target|Wrong",
                "7|Load All.dtsx|Target|dbo.Copy",
                "7|Load All.dtsx|CM.DB.ConnectionString|Data Source=sql01\\PROD;Initial Catalog=Shop;Password=Xy7-planted",
                "7||Region|North",
                "7||Region|South",
            ]),
            "SSISDB" if has("@project_name = N'ETL'") => vec![vec![Some(ispac())]],
            "SSISDB" if has("@project_name = N'It''s cut'") => rows(&["PK"]),
            "SSISDB" if has(".projects") => rows(&["7|Finance|ETL", "8|Finance|It's cut"]),
            "Reports" if has("dbo.DataSets") => rows(&[
                "/Finance/Net|DataSource|S|/Sources/Live",
                "/Finance/Net|DataSet|Borrowed|/Sets/Gross",
                "/Sets/Gross|DataSource|DataSetDataSource|/Sources/Live",
            ]),
            "Reports" if has("Content") => rows(&[REPORT, DATASET, SOURCE, "/Board|13|"]),
            _ => panic!("no rows are written for {sql}"),
        }
    }
}

impl Session for Server {
    fn platform(&self) -> Platform {
        Platform::TSql
    }

    fn query<'a>(&'a mut self, sql: &'a str, sink: Sink<'a>) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            self.asked.lock().unwrap().push(sql.into());
            if sql.contains(self.denied) {
                return Err(Error::Denied("The SELECT permission was denied".into()));
            }
            let width = width(sql);
            for row in self.answer(sql) {
                assert_eq!(row.len(), width.unwrap_or(1), "{sql}");
                let _ = sink(&row.iter().map(Option::as_deref).collect::<Vec<_>>());
            }
            Ok(())
        })
    }
}

fn open(denied: &'static str) -> (Database, Arc<Mutex<Vec<String>>>) {
    let server = Server { database: "master".into(), denied, asked: Arc::default() };
    let asked = server.asked.clone();
    (Database::over(&connection("engine = 'sqlserver'\nhost = 'sql01\\PROD'"), Box::new(server)), asked)
}

async fn crawled() -> Crawled {
    Crawled::of(&mut open("\0").0, &[]).await
}

#[tokio::test]
async fn the_catalog_gives_tables_code_and_synonyms() {
    let found = crawled().await;
    assert!(found.graph.diagnostics.is_empty(), "{:#?}", found.graph.diagnostics);
    assert_eq!(found.sources("mart.Sums]; --.Total"), ["Shop.dbo.Orders.Net"], "an identity takes no value");
    assert_eq!(found.sources("Orders.Gross"), ["Shop.dbo.Orders.Net"]);
    assert_eq!(found.element("Orders.Gross").data_type.as_deref(), Some("numeric(13,3)"));
    assert!(!found.element("Secret.Hidden").external);
    assert!(found.table("Orders").fingerprint.is_some() && found.table("--").fingerprint.is_none());
    let starts = [
        "HR was not read",
        "/Board is a Power BI",
        "The text of 1 ",
        "The project Finance/ETL has environments that give Region",
        "The project Finance/It's cut was not",
    ];
    assert_eq!(found.crawl.warnings.len(), starts.len(), "{:#?}", found.crawl.warnings);
    found
        .crawl
        .warnings
        .iter()
        .zip(starts)
        .for_each(|(warning, start)| assert!(warning.starts_with(start), "{warning}"));
}

#[tokio::test]
async fn a_job_runs_its_procedure_and_its_package_on_its_schedule() {
    let found = crawled().await;
    let job = found.element("SQL Server Agent.Night's/load");
    assert_eq!((job.detail("schedule"), job.detail("disabled")), (Some("Every day at 02:30"), Some("true")));
    assert_eq!(found.from(EdgeType::Runs, "mart.Load"), ["SQL Server Agent.Night's/load.Sums"]);
    assert_eq!(found.from(EdgeType::Runs, "ETL.Load All"), ["SQL Server Agent.Night's/load.Packages"]);
}

#[tokio::test]
async fn a_package_has_the_values_that_the_server_gives_it() {
    assert_eq!(crawled().await.sources("Shop.dbo.Copy.Amount"), ["Shop.dbo.Orders.Net"]);
}

#[tokio::test]
async fn a_report_reads_what_it_is_bound_to_now() {
    let found = crawled().await;
    assert_eq!(found.sources("Own.F"), ["Shop.dbo.Orders.Net"]);
    assert_eq!(found.sources("Borrowed.G"), ["Reports/Sets.Gross.H"]);
    assert_eq!(found.sources("Gross.H"), ["Shop.dbo.Orders.Gross"]);
}

#[tokio::test]
async fn a_missing_grant_costs_only_its_own_part() {
    let found = Crawled::of(&mut open("sysjobsteps").0, &[]).await;
    assert!(found.crawl.warnings[1].starts_with("msdb was not read") && found.crawl.tables.len() == 2);
    let found = Crawled::of(&mut open("dm_db_index_usage_stats").0, &[]).await;
    assert!(found.table("Orders").fingerprint.is_none());
}

#[tokio::test]
async fn a_profile_selects_what_may_be_read_and_counts_again_when_statistics_mislead() {
    let (mut database, asked) = open("\0");
    let (found, settings) = (Crawled::of(&mut database, &[]).await, Settings::default());
    let orders = database.profile(found.table("Orders"), &settings, LONG).await.unwrap();
    assert_eq!(
        asked.lock().unwrap().last().unwrap().trim(),
        "SELECT [Net], [Gross], CONVERT(varchar(40), [Placed], 126), [Paid] FROM [Shop].[dbo].[Orders]"
    );
    assert_eq!((&*range(&orders, "Net"), column(&orders, "Paid").distinct), ("-2.5..10.5", 2));
    assert_eq!(range(&orders, "Placed"), "2024-03-02T01:30:00.123456..2024-03-04");

    let few = Settings { sampling: Sampling { above_rows: 1000, percent: 0, ..settings.sampling }, ..settings.clone() };
    let scaled = database.profile(found.table("--"), &few, LONG).await.unwrap();
    assert!(scaled.rows.abs_diff(8_100_000) < 2 && scaled.sample.is_some_and(|sample| !sample.counted));

    let sums = database.profile(found.table("--"), &settings, LONG).await.unwrap();
    let asked = asked.lock().unwrap();
    assert!(asked[asked.len() - 3].ends_with("TABLESAMPLE SYSTEM (11.11111111 PERCENT) REPEATABLE (1)"));
    assert!(sums.rows == 2 && sums.sample.is_none());
}
