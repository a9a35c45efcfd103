//! Users, tokens, the dictionary and Cypher, from the command line.

use crate::support::{Machine, Ran, SHOP, unique};

#[test]
fn an_invited_steward_writes_the_dictionary() {
    let (server, project, user) = (Machine::on_shared_neo4j(), unique("people"), unique("ann"));
    let server = server.with("LINEAL_PROJECT", &project);
    server.write("shop/shop.sql", SHOP);
    let served = server.serve(&["shop"]);
    let link = server.run(&["access", "invite", &user]).text();
    server.run(&["access", "grant", "steward", "--user", &user]).text();
    assert!(server.run(&["access", "grants"]).text().contains("STEWARD"));

    let laptop = Machine::new().with("LINEAL_SERVER", &served.url).with("LINEAL_PROJECT", &project);
    let session = laptop.run(&["token", "accept", &link]).text();
    assert!(laptop.run(&["token", "accept", &link]).error().contains("used or too old"));
    let laptop = laptop.with("LINEAL_TOKEN", &session);
    assert_eq!(laptop.run(&["access", "me", "--format", "json"]).json()["role"], "STEWARD");

    let written =
        laptop.run(&["dictionary", "set", "Orders.Total", "Description=Größe, with tax", "--term", "Revenue"]).text();
    assert!(written.contains("Größe, with tax") && written.contains(&user), "{written}");
    // As Excel saves "Unicode Text".
    let sheet = format!(
        "\u{feff}{}",
        laptop.run(&["dictionary", "export"]).text().trim_start_matches('\u{feff}').replace("with", "less")
    );
    std::fs::write(laptop.path("sheet.csv"), sheet.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    laptop.run(&["dictionary", "import", "sheet.csv"]).text();
    assert!(laptop.run(&["dictionary", "show", "Orders.Total"]).text().contains("Größe, less tax"));
    assert_eq!(laptop.run(&["dictionary", "terms", "--format", "json"]).json()[0]["elementCount"], 1);
    laptop.write("bad.csv", "element,Name\nNowhere,x\n");
    assert_eq!(laptop.run(&["dictionary", "import", "bad.csv"]).code, Some(1));

    assert!(laptop.run(&["cypher", "RETURN 1"]).error().contains("right of its own"));
    server.run(&["access", "user", &user, "--cypher", "true"]).text();
    let rows =
        laptop.run(&["cypher", "RETURN $n AS z, $text AS a", "-p", "n:=-2", "-p", "text==1", "--format", "csv"]).text();
    assert_eq!(rows, "z,a\n-2,'=1\n");
    assert_eq!(
        laptop.run(&["cypher", "row-filters", "-p", "table=Sales"]).text(),
        "column             role\ndbo.Orders.Status  filter\n"
    );

    let token = laptop.run(&["token", "create", "script", "--format", "json"]).json();
    let mut search = laptop.command(&["search", "orders"]);
    search.env("LINEAL_TOKEN", token["token"].as_str().unwrap());
    assert!(Ran::of(&mut search).text().contains("dbo.Orders"));
    laptop.run(&["token", "revoke", token["id"].as_str().unwrap()]).text();
    assert!(Ran::of(&mut search).error().contains("refused the token"));
    search.env("LINEAL_TOKEN", server.run(&["token", "create", "ci", "--scan", "shop"]).text());
    assert!(Ran::of(&mut search).error().contains("only for updating one scan"));
}
