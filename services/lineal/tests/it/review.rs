//! Change review: `diff`, history, `unused` and `mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Machine, SHOP};

fn broken_shop() -> String {
    let broken = SHOP.replacen("Total", "Gross", 1);
    assert_ne!(broken, SHOP);
    broken
}

#[test]
fn diff_compares_a_revision_with_a_folder_in_every_format() {
    let machine = Machine::new();
    machine.write("my db/shop.sql", SHOP);
    for arguments in ["init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"] {
        assert!(
            Command::new("git").args(arguments.split(' ')).current_dir(machine.path("")).status().unwrap().success()
        );
    }
    assert_eq!(machine.run(&["diff", "HEAD", "my db", "--fail-on", "safe"]).text(), "No changes.\n");

    machine.write("my db/shop.sql", &broken_shop());
    let diff = |format: &str| machine.run(&["diff", "HEAD", "my db", "--format", format]);
    let text = diff("text").text();
    assert!(
        text.starts_with("Breaks\n  renamed column dbo.Orders.Total at shop.sql:")
            && text.contains("Fails in procedure dbo.LoadSales"),
        "{text}"
    );
    assert!(diff("markdown").text().contains("- renamed column `dbo.Orders.Total`"));
    assert_eq!(diff("json").json()["changes"][0]["grade"], "breaks");
    let result = diff("sarif").json()["runs"][0]["results"][0].take();
    assert_eq!(
        (&result["level"], &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]),
        (&json!("error"), &json!("my%20db/shop.sql"))
    );
    assert_eq!(machine.run(&["diff", "HEAD", "my db", "--fail-on", "breaks"]).code, Some(1));
    assert!(machine.run(&["diff", "nowhere", "my db"]).error().contains("neither a folder nor a git revision"));
    assert!(machine.run(&["extract", "my db", "--format", "sarif"]).error().contains("lineal diff"));
}

#[test]
fn runs_keep_their_changes_and_unused_names_its_caveats() {
    let machine = Machine::on_shared_neo4j();
    machine.write("shop/shop.sql", SHOP);
    let served = machine.serve(&["shop"]);
    let project = json!(machine.project());
    machine.write("shop/shop.sql", &broken_shop());
    let report = "<Report><DataSets><DataSet Name='D'><Query><CommandText>SELECT Status FROM dbo.Orders</CommandText></Query>
        <Fields><Field Name='S'><DataField>Status</DataField></Field></Fields></DataSet></DataSets><Textbox Name='T'><Value>=Fields!S.Value</Value></Textbox></Report>";
    machine.write("shop/r.rdl", report);
    machine.run(&["scan", "shop"]).text();

    let history = served.graphql(&format!(r#"{{ history(project: {project}, id: "db:/dbo/orders") {{ run grade action element {{ path }} broken {{ path }} }} }}"#));
    let change = &history["history"][0];
    assert_eq!(
        (&change["grade"], &change["element"]["path"], &change["broken"][0]["path"]),
        (&json!("BREAKS"), &json!("dbo.Orders.Total"), &json!("dbo.LoadSales"))
    );
    let of_run = served.graphql(&format!("{{ runChanges(project: {project}, run: {}) {{ action }} }}", change["run"]));
    assert_eq!(of_run["runChanges"], json!([{"action": "renamed"}, {"action": "added"}]));

    let unused = machine.run(&["unused", "--format", "json"]).json();
    let listed = |reason: &str, path: &str| {
        unused["objects"]
            .as_array()
            .unwrap()
            .iter()
            .any(|one| one["reason"] == reason && one["element"]["path"] == path)
    };
    assert!(
        listed("UNUSED", "dbo.Sales")
            && listed("UNUSED_LOAD", "dbo.LoadSales")
            && listed("UNUSED_MEMBERS", "dbo.Orders"),
        "{unused}"
    );
    assert!(unused["caveats"].to_string().contains("unknown-column"), "{unused}");
}

#[test]
fn an_assistant_lists_and_calls_the_tools() {
    let machine = Machine::on_shared_neo4j();
    machine.write("shop/shop.sql", SHOP);
    machine.run(&["scan", "shop"]).text();
    let mut child = machine.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut call = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).unwrap();
        let reply: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        (method == "initialize")
            .then(|| writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap());
        reply["result"].clone()
    };
    call(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    let tools = call("tools/list", json!({}));
    let names: Vec<&Value> = tools["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["evidence", "impact", "lineage", "search"]);
    for (tool, arguments, expected) in [
        ("search", json!({"text": "revenue"}), "dbo.Revenue (view)"),
        ("lineage", json!({"name": "Revenue.Amount"}), "dbo.Orders.Total"),
        ("impact", json!({"name": "Orders.Total", "level": "object"}), "dbo.Revenue"),
        ("evidence", json!({"name": "Revenue.Amount"}), "SUM("),
        ("lineage", json!({"name": "Amount"}), "ambiguous"),
    ] {
        let result = call("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(result["content"][0]["text"].as_str().unwrap().contains(expected), "{result}");
        assert_eq!(result["isError"] == true, expected == "ambiguous");
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
