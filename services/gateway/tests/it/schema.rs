//! `schema/schema.graphql` is generated from the code.

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{TypeKind, TypeSystemDefinition};

use crate::estate::warehouse;
use crate::support::{Server, TOKEN};

#[test]
fn the_schema_file_is_current() {
    let (path, sdl) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../schema/schema.graphql"), lineal_gateway::sdl());
    if std::env::var_os("LINEAL_UPDATE_SCHEMA").is_some() {
        std::fs::write(path, &sdl).unwrap();
    }
    let stale = "schema/schema.graphql is stale. Run: LINEAL_UPDATE_SCHEMA=1 cargo test -p lineal-gateway schema";
    assert!(std::fs::read_to_string(path).unwrap() == sdl, "{stale}");
}

#[test]
fn every_type_field_and_value_is_documented() {
    let mut bare = Vec::new();
    for definition in parse_schema(lineal_gateway::sdl()).unwrap().definitions {
        let TypeSystemDefinition::Type(definition) = definition else { continue };
        let definition = definition.node;
        let parts: Vec<_> = match &definition.kind {
            TypeKind::Object(it) => it.fields.iter().map(|one| (&one.node.name, &one.node.description)).collect(),
            TypeKind::InputObject(it) => it.fields.iter().map(|one| (&one.node.name, &one.node.description)).collect(),
            TypeKind::Enum(it) => it.values.iter().map(|one| (&one.node.value, &one.node.description)).collect(),
            _ => Vec::new(),
        };
        let all = parts.into_iter().chain([(&definition.name, &definition.description)]);
        bare.extend(
            all.filter(|(_, description)| description.is_none()).map(|(name, _)| format!("{}.{name}", definition.name)),
        );
    }
    assert_eq!(bare, [""; 0]);
}

/// graphql-js, which the web app's build installs, is given nothing but the server's address.
#[tokio::test]
async fn a_standard_client_works_from_introspection() {
    let server = Server::holding(warehouse()).await;
    let web = concat!(env!("CARGO_MANIFEST_DIR"), "/../web");
    let mut node = tokio::process::Command::new("node");
    node.current_dir(web).args(["--input-type=module", "--eval", include_str!("client.mjs")]);
    let output = node
        .args([&server.url, TOKEN, &server.project, concat!(env!("CARGO_MANIFEST_DIR"), "/../..")])
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "dw.v.x dw.a.x");
    server.finish().await;
}
