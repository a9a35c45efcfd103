//! Agents, profiles and privacy classes, from a CSV file and a SQLite database to the reports.

use lineal_ingest::{Request, Settings, Worker};
use lineal_model::Document;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Server, column, list, text};

const PEOPLE: &str = "contact,flavour,joined\nann@example.com,Quince,2024-01-05\nbo@example.org,Quince,2024-03-01\n";
const STAYS: &str = "handle,seen,lat,lon\nZebra,2020-02-02,52.5,13.4\nYak,2021-02-02,48.1,11.5\n";
const REPORTS: &str = "
elements:
  - name: BI
    contains:
      - { name: People, file: data/people.csv, contains: [{ name: contact }, { name: flavour }] }
      - { name: Stays, file: data/stays.csv, contains: [{ name: handle }] }
      - { name: Hashed, contains: [{ name: digest, from: [People.contact] }] }
      - { name: Mailing, kind: report, contains: [{ name: To, from: [People.contact] }] }
      - { name: Reach, kind: report, contains: [{ name: Who, from: [Hashed.digest] }] }
      - { name: Tastes, kind: report, contains: [{ name: Taste, from: [People.flavour] }] }
      - { name: Board, kind: dashboard, from: [Reach] }
";

/// A project with reports on two files, which an agent has profiled.
async fn profiled() -> (Server, TempDir) {
    let (server, folder) = (Server::start().await, TempDir::new().unwrap());
    let data = folder.path().join("data");
    std::fs::create_dir(&data).unwrap();
    std::fs::write(data.join("people.csv"), PEOPLE).unwrap();
    std::fs::write(data.join("stays.csv"), STAYS).unwrap();
    declare(&server, REPORTS).await;
    server
        .change(&format!("saveAgent(project: $p, name: \"files\", settings: {{path: {}}}) {{ name }}", json!(data)))
        .await;
    assert_eq!(run(&server, "files").await, "SUCCEEDED");
    (server, folder)
}

async fn declare(server: &Server, yaml: &str) {
    let request = Request::documents(vec![Document::new("bi", "bi.lineage.yaml", yaml)]);
    assert_eq!(server.worker.perform(&server.project, "bi", request).await.unwrap().warnings, 0);
}

async fn run(server: &Server, agent: &str) -> Value {
    server.change(&format!("runScan(project: $p, name: {agent:?}) {{ status }}")).await["status"].take()
}

/// The id of a crawled file's column, or with no name of the file.
async fn crawled(server: &Server, file: &str, name: &str) -> String {
    let heads = server.store.profile_heads(&server.project).await.unwrap();
    let table = &heads.iter().find(|head| head.asset.ends_with(file)).unwrap().element;
    json!(if name.is_empty() { table.clone() } else { format!("{table}/{name}") }).to_string()
}

/// All that Neo4j holds of a file's profile, decrypted.
async fn stored(server: &Server, file: &str) -> String {
    let heads = server.store.profile_heads(&server.project).await.unwrap();
    let head = heads.iter().find(|head| head.asset.ends_with(file)).unwrap();
    format!("{:?}", server.store.profile(&server.project, &head.asset, "", true).await.unwrap().unwrap())
}

async fn reports(server: &Server) -> Vec<String> {
    let found = server.ask("personalData(project: $p) { objects { element { name } } }").await;
    list(&found["objects"]).iter().map(|object| text(&object["element"]["name"]).into()).collect()
}

async fn rule(server: &Server, id: &str, ruling: &str) {
    server.change(&format!("rulePrivacy(project: $p, id: {id}, {ruling})")).await;
}

#[tokio::test]
async fn a_class_follows_lineage_with_its_path_and_stops_where_the_data_is_made_anonymous() {
    let (server, _folder) = profiled().await;
    assert_eq!(reports(&server).await, ["Board", "Mailing", "Reach"]);
    let second = server
        .ask("personalData(project: $p, first: 1, offset: 1) { total objects { class basis members { id } } }")
        .await;
    let to: Value = server.id("Mailing.To").await.parse().unwrap();
    assert_eq!(
        second,
        json!({"total": 3, "objects": [{"class": "PRIVATE", "basis": "MEMBERS", "members": [{"id": to}]}]})
    );

    let who = server.id("Reach.Who").await;
    let privacy = server.ask(&format!("privacy(project: $p, id: {who}) {{ semanticType path {{ id basis }} }}")).await;
    let path = list(&privacy["path"]);
    assert_eq!((&privacy["semanticType"], &path[0]["basis"]), (&json!("EMAIL"), &json!("VALUES")));
    let ends = [0, path.len() - 2, path.len() - 1].map(|at| path[at]["id"].to_string());
    let digest = server.id("Hashed.digest").await;
    assert_eq!(ends, [crawled(&server, "people.csv", "contact").await, digest.clone(), who]);

    // Saying that a copy is not personal does not outweigh its source.
    rule(&server, &digest, "class: NONE").await;
    assert_eq!(reports(&server).await.len(), 3);
    rule(&server, &digest, "anonymous: true, note: \"Salted\"").await;
    assert_eq!(reports(&server).await, ["Mailing"]);
    rule(&server, &crawled(&server, "people.csv", "flavour").await, "class: SENSITIVE").await;
    declare(&server, &format!("{REPORTS}# scanned again\n")).await;
    assert_eq!(reports(&server).await, ["Tastes", "Mailing"]);
    assert_eq!(server.change(&format!("withdrawPrivacyRuling(project: $p, id: {digest})")).await, true);
    assert_eq!(reports(&server).await, ["Tastes", "Board", "Mailing", "Reach"]);

    let table = server.id("BI.Hashed").await;
    for bad in [
        format!("id: {table}, class: NONE"),
        format!("id: {digest}"),
        format!("id: {digest}, class: PRIVATE, anonymous: true"),
    ] {
        assert_eq!(
            server.refusal(&format!("mutation($p: String) {{ rulePrivacy(project: $p, {bad}) }}")).await,
            "BAD_REQUEST"
        );
    }
    server.finish().await;
}

#[tokio::test]
async fn values_are_deleted_by_whichever_route_a_column_becomes_private() {
    let (server, folder) = profiled().await;
    let holds = async |file: &str, value: &str| stored(&server, file).await.contains(value);
    assert!(!holds("people.csv", "example.com").await && holds("people.csv", "Quince").await);

    // A ruling. The period and the area are values too.
    assert!(holds("stays.csv", "2020-02-02").await && holds("stays.csv", "52.5").await);
    for name in ["seen", "lat"] {
        rule(&server, &crawled(&server, "stays.csv", name).await, "class: PRIVATE").await;
    }
    assert!(!holds("stays.csv", "2020-").await && !holds("stays.csv", "52.5").await);

    // A new edge. Once that is gone, the next run brings the values back although the file is unchanged.
    let handle = crawled(&server, "stays.csv", "handle").await;
    let ends = |other: &str| format!("project: $p, one: {handle}, other: {other}");
    let contact = ends(&server.id("Mailing.To").await);
    server.change(&format!("equate({contact}) {{ oneId }}")).await;
    assert!(!holds("stays.csv", "Zebra").await);
    server.change(&format!("unequate({contact})")).await;
    run(&server, "files").await;
    assert!(holds("stays.csv", "Zebra").await);

    // A new profile upstream.
    server.change(&format!("equate({}) {{ oneId }}", ends(&server.id("Tastes.Taste").await))).await;
    assert!(holds("stays.csv", "Zebra").await);
    std::fs::write(folder.path().join("data/people.csv"), PEOPLE.replace("Quince", "cy@example.net")).unwrap();
    run(&server, "files").await;
    assert!(!holds("stays.csv", "Zebra").await && !holds("people.csv", "example.net").await);
    let forced = server.change("runScan(project: $p, name: \"files\", force: true) { summary }").await;
    assert!(forced["summary"]["read"]["profiled"] == 2 && !holds("stays.csv", "Zebra").await);

    // A steward can clear what the classifier found.
    rule(&server, &crawled(&server, "people.csv", "contact").await, "class: NONE").await;
    run(&server, "files").await;
    assert!(holds("people.csv", "ann@example.com").await);
    server.finish().await;
}

#[tokio::test]
async fn seeing_values_is_a_right_of_its_own_and_cypher_is_no_way_round_it() {
    let (server, _folder) = profiled().await;
    let owner = server.person("ADMINISTRATOR").await;
    let grant = async |rights: &str| {
        server.query(&format!("mutation {{ saveUser(name: {:?}, {rights}) {{ name }} }}", owner.name), json!({})).await
    };
    let people = crawled(&server, "people.csv", "").await;
    let query = format!(
        "{{ profile(project: $p, id: {people}) {{ rows period {{ from }} columns {{ distinct withheld values {{ max }} }} }} }}"
    );
    let hidden = |distinct: u32, why: &str| json!({"distinct": distinct, "withheld": why, "values": null});
    let columns = [hidden(2, "PRIVATE"), hidden(1, "NO_RIGHT"), hidden(2, "NO_RIGHT")];
    assert_eq!(owner.ask(&query).await, json!({"rows": 2, "period": null, "columns": columns}));

    grant("cypher: true").await;
    let cypher = async |query: &str| {
        owner.ask(&format!("{{ cypher(project: $p, query: {query:?}) {{ rows }} }}")).await.to_string()
    };
    let everything = cypher(&format!("MATCH (n:InProject {{project: '{}'}}) RETURN n", server.project)).await;
    assert!(everything.contains("flavour") && !everything.contains("Quince") && !everything.contains("2024-01-05"));
    let key: Vec<String> = server
        .store
        .read("SHOW INDEXES YIELD name WHERE name STARTS WITH 'values_' RETURN name", json!({}))
        .await
        .unwrap();
    let schema = "db.schema.visualization() YIELD nodes UNWIND nodes AS n RETURN properties(n)";
    for procedure in [schema, "db.labels()", "db.propertyKeys()"] {
        assert!(!cypher(&format!("CALL {procedure}")).await.contains(&key[0]), "{procedure}");
    }
    assert_eq!(owner.code("{ cypher(query: \"SHOW INDEXES\") { rows } }").await, "BAD_REQUEST");

    grant("values: true").await;
    let seen = owner.ask(&query).await;
    assert_eq!(
        (&seen["period"]["from"], &seen["columns"][1]["values"]["max"]),
        (&json!("2024-01-05"), &json!("Quince"))
    );
    assert_eq!(seen["columns"][0], hidden(2, "PRIVATE"));
    server.finish().await;
}

#[tokio::test]
async fn an_agent_is_saved_setting_by_setting_and_its_rulings_follow_a_mapping() {
    let (server, folder) = (Server::start().await, TempDir::new().unwrap());
    let save = async |server: &Server, settings: &str| {
        let fields = "connection region locale samplePercent topValues";
        let query = format!(
            "mutation($p: String) {{ saveAgent(project: $p, name: \"crm\", settings: {{{settings}}}) {{ {fields} }} }}"
        );
        server.respond(&query, json!({})).await
    };
    save(&server, "connection: \"crm\", region: \"EU\", locale: \"de-DE\", samplePercent: 50").await;
    let expected = json!({"connection": "crm", "region": null, "locale": "de-DE", "samplePercent": 50, "topValues": 5});
    assert_eq!(save(&server, "region: \"\", topValues: 5").await["data"]["saveAgent"], expected);
    for bad in
        ["locale: \"German\"", "samplePercent: 0", "connection: \"a\", path: \"b\"", "connection: \"Pwd=hunter2\""]
    {
        let refusal = save(&server, bad).await["errors"].take();
        assert!(refusal[0]["extensions"]["code"] == "BAD_REQUEST" && !refusal.to_string().contains("hunter2"), "{bad}");
    }
    let elsewhere = format!(
        "mutation {{ saveAgent(project: $p, name: \"x\", settings: {{path: {}}}) {{ name }} }}",
        json!(folder.path())
    );
    assert_eq!(server.person("ADMINISTRATOR").await.code(&elsewhere).await, "FORBIDDEN");
    assert_eq!(run(&server, "crm").await, "FAILED");

    let path = folder.path().join("crm.db");
    let sql = "CREATE TABLE leads (code text, iban text); INSERT INTO leads VALUES ('A1', NULL), ('B2', NULL);
        CREATE VIEW hot AS SELECT upper(code) AS label FROM leads";
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    let connections = serde_json::from_value(json!({"crm": {"engine": "sqlite", "path": path}})).unwrap();
    let settings = Settings { projects: vec![server.project.clone()], connections, ..Default::default() };
    let worker = Worker::start(server.store.clone(), settings).await.unwrap();
    worker.attend();
    while server.ask("connections(project: $p)").await != json!(["crm"]) {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    assert_eq!(run(&server, "crm").await, "SUCCEEDED");
    let agents = server.ask("agents(project: $p) { assets profiles runs { status } }").await;
    assert_eq!(agents, json!([{"assets": 2, "profiles": 1, "runs": [{"status": "SUCCEEDED"}, {"status": "FAILED"}]}]));

    rule(&server, &server.id("leads.code").await, "semanticType: NATIONAL_ID").await;
    server
        .worker
        .set_mappings(&server.project, serde_json::from_value(json!({"databases": {"crm": "Sales"}})).unwrap())
        .await
        .unwrap();
    assert!(column(&server.ask("privacyRulings(project: $p) { path }").await, "path")[0].starts_with("Sales."));
    let all = server.ask("personalData(project: $p, kinds: []) { objects { members { class basis } } }").await;
    let members = |bases: &[&str]| json!({"members": bases.iter().map(|it| json!({"class": "SENSITIVE", "basis": it})).collect::<Value>()});
    // An empty column has only its name to go by.
    assert_eq!(all["objects"], json!([members(&["DERIVED"]), members(&["STEWARD", "NAME"])]));
    worker.shutdown().await;
    server.finish().await;
}
