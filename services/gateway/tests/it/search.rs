//! Search, name resolution and browsing.

use lineal_model::Kind;
use serde_json::json;

use crate::estate::{Estate, warehouse};
use crate::support::{Server, column};

async fn shop() -> Server {
    let mut estate = Estate::default();
    estate
        .add(Kind::Schema, "dw.dbo dw.stg")
        .add(Kind::Table, "dw.dbo.Orders dw.stg.Orders dw.dbo.BackOrders dw.dbo.Customers");
    estate
        .add(Kind::Column, "dw.dbo.Orders.Total dw.stg.Orders.Total dw.dbo.BackOrders.Total dw.dbo.Orders.OrderTotal");
    estate.add(Kind::Column, "dw.dbo.Orders.TotalTax dw.dbo.Customers.CREDITLIMIT dw.dbo.Customers.PostalCode");
    Server::holding(estate.graph()).await
}

async fn found(server: &Server, text: &str, arguments: &str) -> Vec<String> {
    let result =
        server.ask(&format!("search(text: {}, project: $p, {arguments}) {{ elements {{ path }} }}", json!(text))).await;
    column(&result["elements"], "path").into_iter().map(Into::into).collect()
}

#[tokio::test]
async fn a_name_is_found_however_it_is_typed() {
    let server = shop().await;
    for (typed, path) in [
        ("dbo.Orders.Total", "dw.dbo.Orders.Total"),
        ("STG.orders.total", "dw.stg.Orders.Total"),
        ("[dbo].[BackOrders].[Total]", "dw.dbo.BackOrders.Total"),
        ("order total", "dw.dbo.Orders.OrderTotal"),
        ("order_total", "dw.dbo.Orders.OrderTotal"),
        ("ordertotal", "dw.dbo.Orders.OrderTotal"),
        ("ordtot", "dw.dbo.Orders.OrderTotal"),
        ("ord tot", "dw.dbo.Orders.OrderTotal"),
        ("credit limit", "dw.dbo.Customers.CREDITLIMIT"),
        ("cust", "dw.dbo.Customers"),
        ("customers.post", "dw.dbo.Customers.PostalCode"),
        ("customers postal", "dw.dbo.Customers.PostalCode"),
    ] {
        assert_eq!(found(&server, typed, "").await.first().map(String::as_str), Some(path), "{typed}");
    }
    for nothing in ["", "  ", ".", "zebra", "*", "a:(b AND \"c", "\\", "totord"] {
        assert_eq!(found(&server, nothing, "").await, [""; 0], "{nothing}");
    }
    assert_eq!(found(&server, "order", "kinds: [\"column\"]").await, ["dw.dbo.Orders.OrderTotal"]);
    assert_eq!(found(&server, "total", "root: \"db:dw/stg\"").await, ["dw.stg.Orders.Total"]);
    assert_eq!(server.ask("search(text: \"total\", project: $p, first: 2) { truncated }").await["truncated"], true);
    server.finish().await;
}

#[tokio::test]
async fn a_name_gives_one_element_or_its_candidates_or_suggestions() {
    let server = shop().await;
    let resolve = async |name: &str| {
        let selection = "{ element { path } candidates { path } suggestions { path } }";
        server.ask(&format!("resolve(name: {}, project: $p) {selection}", json!(name))).await
    };
    assert_eq!(resolve("dbo.orders.total").await["element"]["path"], "dw.dbo.Orders.Total");
    assert_eq!(resolve("db:dw/stg/orders").await["element"]["path"], "dw.stg.Orders");
    assert_eq!(
        column(&resolve("Orders.Total").await["candidates"], "path"),
        ["dw.dbo.Orders.Total", "dw.stg.Orders.Total"]
    );
    for (misspelt, meant) in [
        ("dbo.Orders.Totl", "dw.dbo.Orders.Total"),
        ("stg.Ordres.Total", "dw.stg.Orders.Total"),
        ("Custmers", "dw.dbo.Customers"),
        ("postalcdoe", "dw.dbo.Customers.PostalCode"),
    ] {
        assert_eq!(resolve(misspelt).await["suggestions"][0]["path"], meant, "{misspelt}");
    }
    assert_eq!(resolve("zebra").await, json!({"element": null, "candidates": [], "suggestions": []}));
    server.finish().await;
}

#[tokio::test]
async fn objects_are_browsed_by_scan_kind_and_folder() {
    let server = Server::holding(warehouse()).await;
    let browse = async |arguments: &str| {
        server
            .ask(&format!(
                "browse(project: $p, {arguments}) {{ groups {{ name count folder }} total elements {{ path }} }}"
            ))
            .await
    };
    assert_eq!(column(&browse("").await["groups"], "name"), ["bi", "etl", "sql"]);
    assert_eq!(column(&browse("scan: \"sql\"").await["groups"], "name"), ["procedure", "table", "view"]);
    let code = browse("scan: \"sql\", kind: \"view\", folder: \"code\"").await;
    assert_eq!(code["groups"], json!([{"name": "views", "count": 1, "folder": "code/views"}]));
    let tables = browse("scan: \"sql\", kind: \"table\", folder: \"tables\", first: 2, offset: 1").await;
    assert_eq!((&tables["total"], column(&tables["elements"], "path")), (&json!(5), vec!["dw.c", "src.b"]));

    assert_eq!(column(&server.ask("systems(project: $p) { name }").await, "name"), ["bi", "dw", "etl", "src"]);
    let table = server
        .ask(
            "element(id: \"db:dw/a\", project: $p) { memberCount members { name parent { name } ancestors { name } } }",
        )
        .await;
    assert_eq!(table["memberCount"], 2);
    assert_eq!(
        table["members"][1],
        json!({"name": "y", "parent": {"name": "a"}, "ancestors": [{"name": "dw"}, {"name": "a"}]})
    );
    server.finish().await;
}
