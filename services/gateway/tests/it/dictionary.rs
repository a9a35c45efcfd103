//! The business dictionary, on scanned SQL.

use std::fs;

use lineal_store::dictionary::Dictionary;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Server, TOKEN, column, list};

const SHOP: &str = "USE shop; CREATE TABLE dbo.Orders (Id int, Total money); CREATE TABLE dbo.Refunds (Id int);";
const HOSTILE: &str = "=cmd|' /C calc'!A0 \"q\" `b` <script> AND a:b* \\ ; größe\nsecond line";

struct Shop {
    server: Server,
    folder: TempDir,
}

impl Shop {
    async fn open() -> Shop {
        let shop = Shop { server: Server::start().await, folder: tempfile::tempdir().unwrap() };
        shop.scan(SHOP).await;
        shop
    }

    async fn scan(&self, sql: &str) {
        fs::write(self.folder.path().join("shop.sql"), sql).unwrap();
        let path = json!(self.folder.path());
        let run =
            format!(r#"runScan(project: $p, name: "sql", path: {path}, dialect: "tsql", force: true) {{ error }}"#);
        assert_eq!(self.server.change(&run).await["error"], Value::Null);
    }

    async fn describe(&self, name: &str, description: &str) {
        let (id, value) = (self.server.id(name).await, json!(description));
        self.server
            .change(&format!(
                r#"annotate(project: $p, id: {id}, values: [{{field: "description", value: {value}}}]) {{ path }}"#
            ))
            .await;
    }

    async fn annotation(&self, name: &str, fields: &str) -> Value {
        let id = self.server.id(name).await;
        self.server.ask(&format!("element(project: $p, id: {id}) {{ annotation {{ {fields} }} }}")).await["annotation"]
            .take()
    }

    async fn description(&self, name: &str) -> Value {
        self.annotation(name, "values { value }").await["values"][0]["value"].clone()
    }

    async fn orphans(&self) -> Value {
        self.server
            .ask("annotations(project: $p, orphaned: true) { annotations { elementId path element { id } } }")
            .await["annotations"]
            .take()
    }

    async fn found(&self, text: &str) -> Vec<String> {
        Dictionary::new(self.server.store.clone(), &self.server.project).search(text, 10).await.unwrap()
    }

    async fn refusal(&self, field: &str) -> String {
        self.server.refusal(&format!("mutation($p: String) {{ {field} }}")).await
    }

    async fn import(&self, csv: &str, flags: &str) -> Value {
        self.server
            .change(&format!(
                "importDictionary(project: $p, csv: {} {flags}) {{ saved rows problems {{ row message }} }}",
                json!(csv)
            ))
            .await
    }

    /// The whole sheet, and its cells without who and when.
    async fn export(&self, sheet: &str) -> (String, Vec<Vec<String>>) {
        let address = format!("{}/export/dictionary/{sheet}.csv", self.server.url);
        let address = reqwest::Url::parse_with_params(&address, [("project", &self.server.project)]).unwrap();
        let text =
            self.server.client.get(address).basic_auth("", Some(TOKEN)).send().await.unwrap().text().await.unwrap();
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
        let cells = rows.map(|row| row.iter().take(row.len() - 2).map(String::from).collect()).collect();
        (text, cells)
    }
}

#[tokio::test]
async fn what_is_written_outlives_its_element_and_follows_a_mapping() {
    let shop = Shop::open().await;
    let (server, steward) = (&shop.server, shop.server.person("STEWARD").await);
    let (total, refunds) = (server.id("Orders.Total").await, server.id("dbo.Refunds").await);
    shop.describe("Orders.Total", HOSTILE).await;
    steward.ask(&format!(r#"mutation {{ addBusinessLink(project: $p, from: {refunds}, type: "related to", to: {total}) {{ path }} }}"#)).await;
    steward
        .ask(&format!(
            r#"mutation {{ annotate(project: $p, id: {total}, status: APPROVED, addTerms: ["Revenue"]) {{ path }} }}"#
        ))
        .await;
    let fields = "values { field value } status terms links { type outgoing kind } updatedBy";
    let written = json!({
        "values": [{"field": "Description", "value": HOSTILE}], "status": "APPROVED", "terms": ["Revenue"],
        "links": [{"type": "Related to", "outgoing": false, "kind": "table"}], "updatedBy": steward.name,
    });
    assert_eq!(shop.annotation("Orders.Total", fields).await, written);

    shop.scan(&SHOP.replace(", Total money", "")).await;
    assert_eq!(column(&shop.orphans().await, "path"), ["shop.dbo.Orders.Total"]);
    assert_eq!(shop.found("revenue").await, [""; 0]);
    shop.scan(SHOP).await;
    assert_eq!(shop.annotation("Orders.Total", fields).await, written);

    server.change(r#"setMappings(project: $p, mappings: {databases: {shop: "Store"}}) { name }"#).await;
    assert_eq!(shop.annotation("Store.dbo.Orders.Total", fields).await, written);
    server.change("setMappings(project: $p, mappings: {}) { name }").await;
    assert_eq!(shop.annotation("shop.dbo.Orders.Total", fields).await, written);
    assert_eq!(shop.orphans().await, json!([]));
    shop.server.finish().await;
}

#[tokio::test]
async fn annotations_follow_a_table_into_its_database_and_are_moved_after_a_rename() {
    let shop = Shop::open().await;
    shop.scan(&SHOP.replace("USE shop;", "")).await;
    shop.describe("dbo.Orders", "All orders").await;
    shop.describe("Orders.Total", "With tax").await;
    shop.scan(SHOP).await;
    assert_eq!(shop.description("shop.dbo.Orders.Total").await, "With tax");

    shop.scan(&SHOP.replace("Orders", "Sales")).await;
    let (from, to) = (shop.orphans().await[0]["elementId"].clone(), shop.server.id("dbo.Sales").await);
    assert_eq!(shop.server.change(&format!("reattachAnnotations(project: $p, from: {from}, to: {to})")).await, 2);
    assert_eq!(
        [shop.description("dbo.Sales").await, shop.description("Sales.Total").await],
        ["All orders", "With tax"]
    );
    shop.server.finish().await;
}

#[tokio::test]
async fn fields_belong_to_kinds_and_are_not_lost_by_accident() {
    let shop = Shop::open().await;
    let server = &shop.server;
    let saved = server
        .change(r#"saveAnnotationField(project: $p, name: "Own`er", kinds: ["table"]) { fields { name } }"#)
        .await;
    assert_eq!(column(&saved["fields"], "name"), ["Name", "Description", "Own`er"]);
    let own = |id: &str| {
        format!(r#"annotate(project: $p, id: {id}, values: [{{field: "own`er", value: "Finance"}}]) {{ path }}"#)
    };
    assert_eq!(shop.refusal(&own(&server.id("Orders.Total").await)).await, "BAD_REQUEST");
    server.change(&own(&server.id("dbo.Orders").await)).await;
    assert_eq!(shop.found("fin").await.len(), 1);

    for name in ["Own`er", "Name"] {
        assert_eq!(
            shop.refusal(&format!("deleteAnnotationField(project: $p, name: {name:?}) {{ __typename }}")).await,
            "BAD_REQUEST"
        );
    }
    server.change(r#"deleteAnnotationField(project: $p, name: "Own`er", force: true) { __typename }"#).await;
    assert_eq!((shop.annotation("dbo.Orders", "path").await, shop.found("fin").await.len()), (Value::Null, 0));
    shop.server.finish().await;
}

#[tokio::test]
async fn terms_have_a_hierarchy_and_lead_search_to_their_elements() {
    let shop = Shop::open().await;
    let server = &shop.server;
    let save = |term: &str| format!("saveTerm(project: $p, term: {{{term}}}) {{ parent synonyms }}");
    server.change(&save(r#"name: "Revenue", parent: "Finance", synonyms: ["Turnover"], associations: ["Tax"]"#)).await;
    server.change(&save(r#"name: "Net revenue", parent: "revenue", description: "Less refunds""#)).await;
    assert_eq!(shop.refusal(&save(r#"name: "Finance", parent: "Net Revenue""#)).await, "BAD_REQUEST");
    assert_eq!(server.ask(r#"term(project: $p, name: "turnover") { synonyms }"#).await["synonyms"], json!(["Revenue"]));
    assert_eq!(
        column(&server.ask(r#"terms(project: $p, text: "refun") { terms { name } }"#).await["terms"], "name"),
        ["Net revenue"]
    );

    let (total, refunds) = (server.id("Orders.Total").await, server.id("dbo.Refunds").await);
    server.change(&format!(r#"annotate(project: $p, id: {total}, addTerms: ["Revenue"]) {{ path }}"#)).await;
    shop.describe("dbo.Refunds", "Negative turnover").await;
    assert_eq!(json!(shop.found("turn").await).to_string(), format!("[{refunds},{total}]"));
    assert_eq!(shop.found("NOT (turnover) OR *:* ~ \\").await, [""; 0]);
    let id: String = serde_json::from_str(&total).unwrap();
    let around = Dictionary::new(server.store.clone(), &server.project).around(&[&id]).await.unwrap();
    assert_eq!(
        around.terms.iter().map(|term| term.name.as_str()).collect::<Vec<_>>(),
        ["Finance", "Revenue", "Turnover"]
    );

    assert_eq!(shop.refusal(r#"renameTerm(project: $p, name: "Revenue", to: "tax") { name }"#).await, "BAD_REQUEST");
    server.change(r#"renameTerm(project: $p, name: "Revenue", to: "Income") { name }"#).await;
    assert_eq!(
        (shop.found("income").await, shop.annotation("Orders.Total", "terms").await),
        (vec![id], json!({"terms": ["Income"]}))
    );
    server.change(r#"deleteTerm(project: $p, name: "income")"#).await;
    assert_eq!(
        server.ask(r#"term(project: $p, name: "Finance") { children }"#).await["children"],
        json!(["Net revenue"])
    );
    assert_eq!(shop.annotation("Orders.Total", "terms").await, Value::Null);
    shop.server.finish().await;
}

#[tokio::test]
async fn sheets_as_a_spreadsheet_saves_them_come_back_the_same_in_another_project() {
    let (shop, copy) = (Shop::open().await, Shop::open().await);
    let annotations = "\u{feff}Element;Status;Terms;Name;Owner\r\nOrders.Total;Under review;\"Revenue; Tax\";'=1+1;Finance\r\n;;;;\r\n";
    assert_eq!(shop.import(annotations, "create: true").await, json!({"saved": true, "rows": 1, "problems": []}));
    shop.import("term\tparent\tsynonyms\nRevenue\tFinance\tTurnover\n", "").await;
    shop.import("from,type,to\ndbo.Refunds,Reduces,Orders.Total\n", "create: true").await;
    shop.describe("Orders.Total", HOSTILE).await;
    assert_eq!(
        shop.import("element,Description,Name\nOrders.Total,,\n", "").await["saved"],
        true,
        "a blank cell changes nothing"
    );

    // The copy lacks the column at first.
    copy.scan(&SHOP.replace(", Total money", "")).await;
    for (sheet, rows) in [("terms", 4), ("annotations", 1), ("links", 1)] {
        let (text, cells) = shop.export(sheet).await;
        assert_eq!(cells.len(), rows, "{text}");
        assert!(!cells.concat().iter().any(|cell| cell.starts_with('=')), "{text}");
        assert_eq!(copy.import(&text, "create: true").await["problems"], json!([]));
        assert_eq!(copy.export(sheet).await.1, cells);
    }
    copy.scan(SHOP).await;
    assert_eq!(
        column(&copy.annotation("Orders.Total", "values { value }").await["values"], "value"),
        [HOSTILE, "=1+1", "Finance"]
    );
    shop.server.finish().await;
    copy.server.finish().await;
}

#[tokio::test]
async fn a_sheet_with_problems_names_each_and_changes_nothing() {
    let shop = Shop::open().await;
    let sheet =
        "element,status,Name\nOrders.Total,,Fine\nId,,Which\nNowhere,,None\ndbo.Orders,great,\ndbo.Refunds,,One, two\n";
    let outcome = shop.import(sheet, "").await;
    let expected = [(3, "could be"), (4, "Nothing is named"), (5, "no status"), (6, "quote missing")];
    assert_eq!((&outcome["saved"], list(&outcome["problems"]).len()), (&json!(false), expected.len()), "{outcome}");
    for (problem, (row, words)) in list(&outcome["problems"]).iter().zip(expected) {
        assert!(problem["row"] == row && problem["message"].to_string().contains(words), "{problem}");
    }
    assert_eq!(
        shop.import("element,Name\nOrders.Total,Fine\n", "dryRun: true").await,
        json!({"saved": false, "rows": 1, "problems": []})
    );
    for sheet in ["", "element,Descripton\nOrders.Total,x", "term,parent\na,b\nb,a", "term,parent\na,b\na,c"] {
        assert_eq!(
            shop.refusal(&format!("importDictionary(project: $p, csv: {}) {{ saved }}", json!(sheet))).await,
            "BAD_REQUEST"
        );
    }
    assert_eq!(shop.server.ask("annotations(project: $p) { total }").await["total"], 0);
    assert_eq!(shop.server.ask("terms(project: $p) { total }").await["total"], 0);
    shop.server.finish().await;
}

#[tokio::test]
async fn a_collection_is_its_owners_until_it_is_shared() {
    let server = Server::start().await;
    let (ann, bob) = (server.person("VIEWER").await, server.person("ADMINISTRATOR").await);
    let save = |shared: bool| {
        format!(
            r#"mutation {{ saveCollection(project: $p, name: "Mine", shared: {shared}, searches: [{{text: "a", kinds: ["table"]}}]) {{ name }} }}"#
        )
    };
    let all = "{ collections(project: $p) { owner searches { text kinds } } }";
    ann.ask(&save(false)).await;
    assert_eq!(bob.ask(all).await, json!([]));
    ann.ask(&save(true)).await;
    assert_eq!(bob.ask(all).await, json!([{"owner": ann.name, "searches": [{"text": "a", "kinds": ["table"]}]}]));
    let delete = r#"mutation { deleteCollection(project: $p, name: "mine") }"#;
    assert_eq!([bob.ask(delete).await, ann.ask(delete).await], [false, true]);
    server.finish().await;
}
