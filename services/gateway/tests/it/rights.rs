//! Walks every route and every field of the schema, with no token and with each role.
//!
//! Nothing is open unless it is listed here: a new query must take a viewer, and a new mutation an administrator of
//! the project, or this fails.

use std::collections::BTreeSet;

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{
    BaseType, FieldDefinition, InputValueDefinition, Type, TypeKind, TypeSystemDefinition,
};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::estate::warehouse;
use crate::people::Person;
use crate::support::{Server, TOKEN, text};

/// In rising order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Needs {
    SignIn,
    Viewer,
    Steward,
    Administrator,
    Server,
}

/// The fields that differ from the default for their type.
const EXCEPTIONS: &[(Needs, &str)] = &[
    (Needs::SignIn, "kinds cookbook me tokens createToken revokeToken signOut"),
    // These leave out what the caller may not see, which the walk checks too.
    (Needs::SignIn, "projects project run"),
    (Needs::Viewer, "saveCollection deleteCollection saveView deleteView"),
    (Needs::Steward, "annotate deleteAnnotation reattachAnnotations addBusinessLink removeBusinessLink"),
    (Needs::Steward, "saveAnnotationField deleteAnnotationField saveLinkType deleteLinkType importDictionary"),
    (Needs::Steward, "saveTerm renameTerm deleteTerm equate unequate"),
    (Needs::Steward, "correctEdge dismissWarning undoCorrection importCorrections"),
    (Needs::Steward, "rulePrivacy withdrawPrivacyRuling"),
    (Needs::Administrator, "grants connections"),
    (Needs::Server, "users groups saveUser deleteUser saveGroup deleteGroup inviteUser cypher"),
];

/// The routes that serve no data of any project or user, and the socket, which takes its token in its first message.
const OPEN_ROUTES: &[&str] =
    &["/health", "/graphql/ws", "/auth/provider", "/auth/start", "/auth/callback", "/auth/finish"];

struct Walk {
    types: Vec<(String, TypeKind)>,
    project: String,
    element: String,
    run: String,
}

impl Walk {
    fn kind(&self, name: &str) -> Option<&TypeKind> {
        self.types.iter().find(|(own, _)| own == name).map(|(_, kind)| kind)
    }

    fn fields(&self, name: &str) -> Vec<&FieldDefinition> {
        match self.kind(name) {
            Some(TypeKind::Object(object)) => object.fields.iter().map(|field| &field.node).collect(),
            _ => Vec::new(),
        }
    }

    /// What must be given, and the project.
    fn arguments<'a>(&self, field: &str, all: impl Iterator<Item = &'a InputValueDefinition>) -> String {
        let needed = |it: &&InputValueDefinition| {
            it.name.node == "project" || (!it.ty.node.nullable && it.default_value.is_none())
        };
        let argument =
            |it: &InputValueDefinition| format!("{}: {}", it.name, self.value(field, &it.name.node, &it.ty.node));
        all.filter(needed).map(argument).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, field: &str, argument: &str, ty: &Type) -> String {
        let name = match &ty.base {
            BaseType::List(item) => return format!("[{}]", self.value(field, argument, item)),
            BaseType::Named(name) => name.as_str(),
        };
        match (name, self.kind(name)) {
            _ if argument == "project" || (argument == "name" && field.ends_with("Project")) => {
                json!(self.project).to_string()
            }
            ("ID", _) if field.to_lowercase().contains("run") => json!(self.run).to_string(),
            ("ID", _) => self.element.clone(),
            ("String", _) => "\"x\"".into(),
            ("Int" | "Float", _) => "1".into(),
            ("Boolean", _) => "false".into(),
            (_, Some(TypeKind::Enum(values))) => values.values[0].node.value.to_string(),
            (_, Some(TypeKind::InputObject(input))) => {
                format!("{{{}}}", self.arguments(field, input.fields.iter().map(|it| &it.node)))
            }
            _ => "{}".into(),
        }
    }

    /// The field with all its scalar fields, or just the field if it is a scalar.
    fn selection(&self, field: &FieldDefinition) -> String {
        let arguments = self.arguments(&field.name.node, field.arguments.iter().map(|it| &it.node));
        let call = if arguments.is_empty() { field.name.to_string() } else { format!("{}({arguments})", field.name) };
        let inner = self.fields(named(&field.ty.node));
        let scalars = inner.iter().filter(|it| self.fields(named(&it.ty.node)).is_empty() && it.arguments.is_empty());
        let scalars: String = scalars.map(|it| format!("{} ", it.name)).collect();
        if inner.is_empty() { call } else { format!("{call} {{ __typename {scalars}}}") }
    }
}

fn named(ty: &Type) -> &str {
    match &ty.base {
        BaseType::Named(name) => name,
        BaseType::List(item) => named(item),
    }
}

#[tokio::test]
async fn every_field_takes_the_role_that_it_should() {
    let server = Server::holding(warehouse()).await;
    let definition = |definition| match definition {
        TypeSystemDefinition::Type(it) => Some((it.node.name.to_string(), it.node.kind)),
        _ => None,
    };
    let element = server.id("dw.a.x").await;
    let run = server.change(r#"runScan(project: $p, name: "gone", path: "no such folder") { id }"#).await;
    let types = parse_schema(lineal_gateway::sdl()).unwrap().definitions.into_iter().filter_map(definition).collect();
    let walk = Walk { types, project: server.project.clone(), element, run: text(&run["id"]).into() };

    let mut operations = Vec::new();
    for (root, default) in [("Query", Needs::Viewer), ("Mutation", Needs::Administrator)] {
        for field in walk.fields(root) {
            let listed = EXCEPTIONS.iter().find(|(_, names)| names.split(' ').any(|name| field.name.node == name));
            let query = format!("{} {{ {} }}", root.to_lowercase(), walk.selection(field));
            operations.push((field.name.node.as_str(), listed.map_or(default, |(needs, _)| *needs), query));
        }
    }
    for name in EXCEPTIONS.iter().flat_map(|(_, names)| names.split(' ')) {
        assert!(operations.iter().any(|(own, ..)| *own == name), "{name} is listed but is not in the schema");
    }
    // Each of these would end the walk.
    operations.sort_by_key(|(name, ..)| ["deleteProject", "signOut"].iter().position(|last| last == name));

    let mut faults = Vec::new();
    let roles = [
        ("", Needs::SignIn),
        ("VIEWER", Needs::Viewer),
        ("STEWARD", Needs::Steward),
        ("ADMINISTRATOR", Needs::Administrator),
    ];
    for (role, has) in roles {
        let person = server.person(role).await;
        for (name, needs, query) in &operations {
            let response = person.respond(query).await;
            let code = response["errors"][0]["extensions"]["code"].as_str().unwrap_or("OK");
            let right = match has {
                _ if has >= *needs => !["FORBIDDEN", "UNAUTHENTICATED", "INTERNAL"].contains(&code),
                // To a stranger, the project does not exist.
                Needs::SignIn if *needs != Needs::Server => code == "NOT_FOUND",
                _ => code == "FORBIDDEN",
            };
            let data = response["data"].to_string();
            let leaks = has == Needs::SignIn && (data.contains(&walk.project) || data.contains(&walk.run));
            if !right || leaks {
                faults.push(format!("{name} takes {needs:?}, but {has:?} got {response}"));
            }
        }
    }
    assert!(faults.is_empty(), "Mend these fields, or list them in EXCEPTIONS:\n{}", faults.join("\n"));
    server.worker.shutdown().await;
}

/// axum lists a router's paths only in its debugging form.
fn routes(router: &axum::Router) -> BTreeSet<String> {
    let described = format!("{router:?}");
    let paths =
        described.split('"').skip(1).step_by(2).filter(|path| path.starts_with('/') && !path.contains("__private__"));
    let filled = |path: &str| {
        path.split('/').map(|step| if step.starts_with('{') { "x" } else { step }).collect::<Vec<_>>().join("/")
    };
    paths.map(filled).collect()
}

#[tokio::test]
async fn every_route_takes_a_token_and_a_role() {
    let server = Server::holding(warehouse()).await;
    let (stranger, owner) = (server.person("").await, server.person("ADMINISTRATOR").await);
    let limited = async |owner: &Person<'_>, limit: &str| -> String {
        text(&owner.ask(&format!("mutation {{ createToken(name: \"ci\", project: $p, {limit}) {{ secret }} }}")).await["secret"]).into()
    };
    let tasks = [
        ("/api/v1/uploads", limited(&owner, "scan: \"sql\"").await),
        ("/api/v1/lineage", limited(&owner, "events: true").await),
        ("/auth/accept", server.invite(&owner.name).await),
    ];
    let routes = routes(&server.gateway.router());
    assert!(["/", "/graphql", "/health"].iter().all(|known| routes.contains(*known)), "{routes:?}");

    let project = reqwest::Url::parse_with_params(&server.url, [("project", &server.project)]).unwrap();
    let send = async |method: &Method, path: &str, token: &str| {
        let request =
            server.client.request(method.clone(), format!("{}{path}?{}", server.url, project.query().unwrap()));
        let request = if token.is_empty() { request } else { request.bearer_auth(token) };
        let response = request.json(&Value::Null).send().await.unwrap();
        (response.status(), response.text().await.unwrap())
    };
    let page = send(&Method::GET, "/", "").await.1;
    for path in routes.iter().map(String::as_str).filter(|path| !OPEN_ROUTES.contains(path)).chain(["/unknown"]) {
        // The web app's files are the same for everybody, but for a nonce, so they hold nobody's data.
        let open = send(&Method::GET, path, "").await;
        if open.1.len() == page.len() || ["/graphiql", "/assets/x"].contains(&path) {
            let signed_in = send(&Method::GET, path, TOKEN).await;
            assert_eq!((open.0, open.1.len()), (signed_in.0, signed_in.1.len()), "{path}");
            continue;
        }
        for method in [Method::GET, Method::POST, Method::PUT, Method::DELETE] {
            for token in ["", "wrong", "lineal_wrong"] {
                assert_eq!(send(&method, path, token).await.0, StatusCode::UNAUTHORIZED, "{method} {path}");
            }
            for (_, token) in tasks.iter().filter(|(own, _)| !path.starts_with(own)) {
                assert_eq!(send(&method, path, token).await.0, StatusCode::FORBIDDEN, "{method} {path}");
            }
            assert!(send(&method, path, &stranger.token).await.0.is_client_error(), "{method} {path}");
        }
    }
    server.finish().await;
}
