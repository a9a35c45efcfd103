//! Downloads, and names that look like code.

use std::io::{Cursor, Read};

use lineal_gateway::EXPORT_FORMATS;
use lineal_model::{Document, EdgeType, Key, Kind};
use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::estate::{Estate, warehouse};
use crate::support::{Server, TOKEN, column, list, text};

const ODD_NAMES: &[&str] = &[
    "it's \"quoted\"",
    "back`tick` }) RETURN 1 //",
    "=cmd|' /C calc'!A0",
    "<script>alert(1)</script> &amp; ]]>",
    "a+b -c && d || !(e) {f} [g] ^h ~i *j ?k :l \\m /n AND",
    "$keys @element --> \"] #35; _x0041_",
    "two\nlines, Größe 😀",
];

impl Server {
    async fn get(&self, file: &str, parameters: &[(&str, &str)]) -> reqwest::Response {
        let mut url = reqwest::Url::parse(&format!("{}/export/{file}", self.url)).unwrap();
        url.query_pairs_mut().append_pair("project", &self.project).extend_pairs(parameters);
        self.client.get(url).basic_auth("anyone", Some(TOKEN)).send().await.unwrap()
    }

    async fn download(&self, file: &str, parameters: &[(&str, &str)]) -> Vec<u8> {
        let response = self.get(file, parameters).await;
        assert_eq!(response.status(), 200, "{file}: {}", response.text().await.unwrap());
        response.bytes().await.unwrap().into()
    }

    /// Each row of a CSV file, as these of its columns with spaces between them.
    async fn rows(&self, file: &str, parameters: &[(&str, &str)], columns: &str) -> Vec<String> {
        let bytes = self.download(file, parameters).await;
        let rows = csv::Reader::from_reader(&*bytes).into_deserialize::<std::collections::HashMap<String, String>>();
        rows.map(Result::unwrap)
            .map(|row| columns.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join(" "))
            .collect()
    }
}

/// The text of each XML element with this name. It fails unless the XML is well formed.
fn texts(xml: &str, name: &str) -> Vec<String> {
    let (mut reader, mut texts) = (quick_xml::Reader::from_str(xml), Vec::new());
    let mut start = 0;
    loop {
        let before = reader.buffer_position() as usize;
        match reader.read_event().unwrap() {
            Event::Start(_) => start = reader.buffer_position() as usize,
            Event::End(_) if xml[before..].starts_with(&format!("</{name}>")) => {
                texts.push(quick_xml::escape::unescape(&xml[start..before]).unwrap().into_owned());
            }
            Event::Eof => return texts,
            _ => {}
        }
    }
}

#[tokio::test]
async fn the_flat_addresses_keep_their_columns() {
    let server = Server::holding(warehouse()).await;
    let documentation = include_str!("../../../../docs/exports.md");
    for file in ["elements.csv", "edges.csv", "report-fields.csv", "map.csv"] {
        let csv = String::from_utf8(server.download(file, &[]).await).unwrap();
        let header = csv.lines().next().unwrap().trim_start_matches('\u{feff}').replace(',', ", ");
        assert!(documentation.contains(&format!("| `{file}` | {header} |")), "{file}: {header}");
    }
    let graph = warehouse();
    assert_eq!(server.rows("elements.csv", &[], "id").await.len(), graph.elements.len());
    assert_eq!(server.rows("edges.csv", &[], "type").await.len(), graph.edges.len());
    assert_eq!(
        server.rows("report-fields.csv", &[], "report field source_table source_column origin").await,
        ["bi.sales total dw.a x false", "bi.sales total dw.v x false", "bi.sales total src.b x true"]
    );
    assert_eq!(
        server.rows("edges.csv", &[("level", "object"), ("scan", "etl")], "from_path type to_path").await,
        ["etl.nightly RUNS etl.main"]
    );
    assert!(
        server
            .rows("edges.csv", &[("level", "object")], "from_path to_path")
            .await
            .contains(&"etl.main dw.load".into())
    );
    server.finish().await;
}

#[tokio::test]
async fn every_answer_comes_in_every_format() {
    let server = Server::holding(warehouse()).await;
    let filter = r#"{"direction": "UPSTREAM", "level": "OBJECT", "edgeTypes": ["DERIVES"]}"#;
    let upstream = [("id", "dw.v.x"), ("filter", filter)];
    assert_eq!(
        server.rows("lineage.csv", &upstream, "from_path to_path process file").await,
        ["dw.a dw.v  code/views/v.sql", "src.b dw.a dw.load code/load.sql"]
    );
    for (name, parameters, expected) in [
        ("project", &[][..], "etl.nightly"),
        ("lineage", &[("id", "dw.a"), ("view", "Governance")], "bi.sales"),
        ("flow", &[("source", "src.b.x"), ("target", "chart.total")], "dw.load.tmp.x"),
        ("map", &[("source", "src"), ("targetKinds", "report,view")], "src.f"),
        ("overview", &[], "etl"),
        ("usage", &[("id", "src.b"), ("id", "src.d")], "dw.c"),
        ("dependencies", &[("id", "bi.sales")], "src.b"),
    ] {
        for format in EXPORT_FORMATS {
            let bytes = server.download(&format!("{name}.{format}"), parameters).await;
            let written = if *format == "xlsx" { worksheet(bytes) } else { String::from_utf8(bytes).unwrap() };
            assert!(written.contains(expected), "{name}.{format}: {written}");
        }
    }
    for (file, parameters, status) in [
        ("project.pdf", &[][..], 404),
        ("everything.csv", &[], 404),
        ("edges.csv", &[("scna", "sql")], 400),
        ("edges.csv", &[("scan", "none")], 404),
        ("lineage.csv", &[], 400),
        ("lineage.csv", &[("id", "x")], 400),
        ("lineage.csv", &[("id", "dw.a"), ("filter", "{\"dpeth\": 1}")], 400),
    ] {
        assert_eq!(server.get(file, parameters).await.status(), status, "{file} {parameters:?}");
    }
    let refused = server.client.get(format!("{}/export/edges.csv", server.url)).send().await.unwrap();
    assert!(refused.status() == 401 && refused.headers()["www-authenticate"].to_str().unwrap().starts_with("Basic"));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bi.json");
    lineal_gateway::export_to(server.store.clone(), &server.project, Some("bi"), "json", &file).await.unwrap();
    assert_eq!(std::fs::read(file).unwrap(), server.download("project.json", &[("scan", "bi")]).await);
    server.finish().await;
}

#[tokio::test]
async fn openlineage_events_read_back_as_the_same_lineage() {
    const SQL: &str = "USE dw\nGO\nCREATE TABLE a (x int, y int, f int)\nCREATE TABLE [b.1] (x int)\nCREATE TABLE c (y int)\nGO\n\
        CREATE PROCEDURE p AS BEGIN SELECT SUM(x) AS x INTO #t FROM a WHERE f = 1; INSERT [b.1] SELECT x FROM #t;\n\
        INSERT c SELECT y FROM a END\nGO\nCREATE VIEW v AS SELECT x + y AS z FROM [b.1] JOIN c ON x = y";
    let server = Server::start().await;
    let request = lineal_ingest::Request::documents(vec![Document::new("sql", "all.sql", SQL)]);
    server.worker.perform(&server.project, "sql", request).await.unwrap();
    let events = String::from_utf8(server.download("openlineage.jsonl", &[]).await).unwrap();
    assert_eq!(events.lines().count(), 2, "{events}");

    let graph = lineal_readers::compute(
        &[Document::new("events", "log.jsonl", events)],
        &Default::default(),
        &Default::default(),
    );
    let show = |edge: &lineal_model::Edge| {
        let meaning = edge.role.map_or(edge.kind.name(), |role| role.name());
        format!("{} {meaning} {}", graph.path(edge.from), graph.path(edge.to)).replace("dw.dbo.", "")
    };
    let mut edges: Vec<String> = graph.edges.iter().map(show).collect();
    edges.sort();
    let expected = "a FEEDS b.1, a FEEDS c, a.f filter b.1, a.x aggregation b.1.x, a.y identity c.y, b.1 FEEDS v, \
        b.1.x join v, b.1.x transformation v.z, c FEEDS v, c.y join v, c.y transformation v.z";
    assert_eq!(edges.join(", "), expected);
    server.finish().await;
}

fn worksheet(workbook: Vec<u8>) -> String {
    let mut xml = String::new();
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut xml).unwrap();
    xml
}

#[tokio::test]
async fn an_export_longer_than_one_batch_is_whole() {
    let mut estate = Estate::default();
    (0..450).for_each(|table| _ = estate.copy(&format!("dw.t{table}.x"), &format!("dw.u{table}.x"), ""));
    let server = Server::holding(estate.graph()).await;
    let whole: Value = serde_json::from_slice(&server.download("project.json", &[]).await).unwrap();
    assert_eq!((list(&whole["elements"]).len(), list(&whole["edges"]).len()), (1_801, 900));
    assert_eq!(server.rows("map.csv", &[], "source_id").await.len(), 450);
    assert_eq!(server.change("rebuildSearchIndex(project: $p)").await, 1_801);
    assert_eq!(server.id("u449.x").await, "\"db:dw/u449/x\"");
    server.finish().await;
}

#[tokio::test]
async fn names_that_look_like_code_stay_text_in_every_query_and_export() {
    let mut estate = Estate::default();
    estate.file(ODD_NAMES[0], &format!("{}/a.sql", ODD_NAMES[1].trim_end_matches('/')));
    let (sink, table) = (estate.key("dw.sink.x"), estate.key("dw.sink"));
    for name in ODD_NAMES {
        let database = estate.named(Key::ROOT, Kind::Database, name);
        let source = estate.named(database, Kind::Table, name);
        let member = estate.named(source, Kind::Column, name);
        estate.join(member, EdgeType::Derives, sink, Some(source)).join(source, EdgeType::Feeds, table, None);
    }
    let server = Server::holding(estate.graph()).await;
    assert_eq!(server.ask("browse(project: $p) { groups { name } }").await["groups"][0]["name"], ODD_NAMES[0]);
    let download = async |format: &str| server.download(&format!("lineage.{format}"), &[("id", "sink.x")]).await;
    let read = async |format: &str| String::from_utf8(download(format).await).unwrap();
    let (graphml, html, mermaid, dot) =
        (read("graphml").await, read("html").await, read("mmd").await, read("dot").await);
    let (exported, cells) =
        (serde_json::from_str::<Value>(&read("json").await).unwrap(), texts(&worksheet(download("xlsx").await), "t"));
    let csv = server.rows("elements.csv", &[], "name").await;

    for &name in ODD_NAMES {
        let (quoted, path) = (json!(name), format!("{name}.{name}.{name}"));
        let id = server.id(&path).await;
        for field in [
            format!("element(id: {id}, project: $p) {{ name }}"),
            format!("search(text: {quoted}, project: $p, kinds: [\"column\"]) {{ elements {{ name }} }}"),
            format!("reverseLineage(id: {id}, project: $p, scan: {}) {{ elements {{ name }} }}", json!(ODD_NAMES[0])),
            format!("explore(id: {id}, project: $p, view: \"all-relationships\") {{ elements {{ name }} }}"),
            format!("flow(source: {id}, target: \"db:dw/sink/x\", project: $p) {{ elements {{ name }} }}"),
            format!(
                "lineageMap(source: {id}, targetKinds: [\"table\"], project: $p) {{ pairs {{ source {{ name }} }} }}"
            ),
            "dependencies(id: \"db:dw/sink\", project: $p) { elements { name } }".into(),
            "overview(project: $p) { elements { name } }".into(),
        ] {
            let answer = server.ask(&field).await.to_string();
            assert!(answer.contains(&format!("\"name\":{quoted}")), "{field}: {answer}");
        }
        let view = format!("saveView(project: $p, name: \"v\", description: {quoted}, filter: {{scan: {quoted}}})");
        let view = server.change(&format!("{view} {{ description filter {{ scan }} }}")).await;
        assert_eq!((text(&view["description"]), text(&view["filter"]["scan"])), (name, name));

        assert!(column(&exported["elements"], "name").contains(&name), "{name}");
        assert!(texts(&graphml, "data").contains(&path), "{name}");
        assert!(
            texts(&html[html.find("<h2>").unwrap()..html.find("</html>").unwrap()], "td").contains(&path),
            "{name}"
        );
        assert!(cells.contains(&name.replace("_x0041_", "_x005F_x0041_")), "{name}");
        assert!(csv.contains(&if name.starts_with('=') { format!("'{name}") } else { name.into() }), "{name}");
    }
    // A header, a line for each element and edge, and in each label no quote but the two around it.
    assert_eq!(mermaid.lines().count(), 2 + 2 * ODD_NAMES.len());
    assert!(mermaid.lines().all(|line| line.matches('"').count() <= 2 && !line.contains("<script")), "{mermaid}");
    assert_eq!(dot.lines().count(), 5 + 2 * ODD_NAMES.len());
    assert!(
        dot.replace("\\\\", "").replace("\\\"", "").lines().all(|line| [0, 2].contains(&line.matches('"').count())),
        "{dot}"
    );
    server.finish().await;
}
