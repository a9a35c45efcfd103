//! Comparing and surveying small estates written as text.

mod changes;
mod unused;

use lineal_model::{Document, Graph};
use lineal_readers::{Cache, Options, compute, document};

pub const TABLES: &str = "CREATE TABLE src (id int, name varchar(50), net money, tax money, live bit, spare int)
CREATE TABLE stg (id int, name varchar(50), gross money)
CREATE TABLE rates (rate money)";

pub const LOAD: &str = "CREATE PROCEDURE fill AS BEGIN
    WITH rated AS (SELECT id, name, net * 2 AS net, tax FROM src WHERE live = 1)
    SELECT id, name, net + tax AS gross INTO #t FROM rated
    INSERT INTO stg (id, name, gross) SELECT id, name, gross FROM #t
END
GO
CREATE PROCEDURE nightly AS EXEC fill
GO
CREATE VIEW everything AS SELECT * FROM stg
GO
CREATE VIEW totals AS SELECT name, SUM(gross) AS total FROM everything GROUP BY name";

pub const REPORT: &str = r#"<Report><DataSources><DataSource Name="S"><ConnectionProperties><ConnectString>Initial Catalog=DW</ConnectString></ConnectionProperties></DataSource></DataSources>
<DataSets><DataSet Name="D"><Query><DataSourceName>S</DataSourceName><CommandText>SELECT total, name FROM totals</CommandText></Query>
<Fields><Field Name="T"><DataField>total</DataField></Field><Field Name="N"><DataField>name</DataField></Field></Fields></DataSet></DataSets>
<Body><Textbox Name="Box"><Value>=Sum(Fields!T.Value)</Value></Textbox></Body></Report>"#;

pub fn files() -> Vec<(String, String)> {
    [("tables.sql", TABLES), ("load.sql", LOAD), ("reports/Sales.rdl", REPORT)]
        .map(|(path, text)| (path.into(), text.into()))
        .into()
}

pub fn estate(files: &[(String, String)]) -> (Graph, Vec<Document>) {
    let documents: Vec<Document> = files.iter().map(|(path, text)| document("scan", path, text)).collect();
    (compute(&documents, &Options::default(), &Cache::default()), documents)
}
