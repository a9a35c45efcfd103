//! Users for tests. They are shared by every project of the Neo4j, so each has a name of its own.

use lineal_store::keys;
use serde_json::{Value, json};

use crate::support::{Server, text};

#[derive(Clone)]
pub struct Person<'a> {
    pub server: &'a Server,
    pub name: String,
    pub token: String,
}

impl Server {
    /// A user who has been invited and has signed in, with this role in the test's project unless that is empty.
    pub async fn person(&self, role: &str) -> Person<'_> {
        let name = format!("user-{}", keys::random_id());
        let invitation = self.invite(&name).await;
        if !role.is_empty() {
            self.change(&format!("grant(project: $p, user: {name:?}, role: {role})")).await;
        }
        let session: Value = self.accept(&invitation).await.json().await.unwrap();
        Person { server: self, name, token: text(&session["token"]).into() }
    }

    pub async fn invite(&self, name: &str) -> String {
        text(&self.query(&format!("mutation {{ inviteUser(name: {name:?}) {{ secret }} }}"), json!({})).await["secret"])
            .into()
    }

    pub async fn accept(&self, invitation: &str) -> reqwest::Response {
        self.client.post(format!("{}/auth/accept", self.url)).bearer_auth(invitation).send().await.unwrap()
    }
}

impl Person<'_> {
    /// The same user, with another token.
    pub fn with(&self, token: &Value) -> Self {
        Self { token: text(token).into(), ..self.clone() }
    }

    /// The whole response. `$p` in the query stands for the test's project.
    pub async fn respond(&self, query: &str) -> Value {
        let query = query.replace("$p", &json!(self.server.project).to_string());
        let request = self.server.client.post(format!("{}/graphql", self.server.url)).bearer_auth(&self.token);
        request.json(&json!({ "query": query })).send().await.unwrap().json().await.unwrap()
    }

    /// The value of the one field of a query that must succeed.
    pub async fn ask(&self, query: &str) -> Value {
        let response = self.respond(query).await;
        assert!(response["errors"].is_null(), "{query}: {}", response["errors"]);
        response["data"].as_object().unwrap().values().next().unwrap().clone()
    }

    /// The code of a query's error, or `OK`.
    pub async fn code(&self, query: &str) -> String {
        self.respond(query).await["errors"][0]["extensions"]["code"].as_str().unwrap_or("OK").into()
    }
}
