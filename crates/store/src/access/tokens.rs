//! Tokens. Only the SHA-256 of a secret is stored, and a secret is 256 random bits, so reading the store gets
//! nobody in.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Holder, Role};
use crate::{Error, Result, Store, check_name, keys};

/// Lets scanners of repositories and logs know a secret for what it is.
const PREFIX: &str = "lineal_";
const SIGN_IN: &str = "Sign-in";

/// What a token is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TokenKind {
    /// All that its user may do.
    Session,
    /// The same, but for making more tokens.
    Api,
    /// Only to be exchanged, once, for a session.
    Invitation,
    /// Only to update one scan.
    Scan,
    /// Only to post events to one project.
    Events,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub user: String,
    pub name: String,
    #[serde(deserialize_with = "crate::by_name")]
    pub kind: TokenKind,
    pub project: Option<String>,
    pub scan: Option<String>,
    pub created_by: String,
    pub created_at: i64,
    pub expires_at: i64,
}

/// A token to make.
#[derive(Clone, Copy, Debug)]
pub struct NewToken<'a> {
    pub user: &'a str,
    pub name: &'a str,
    pub kind: TokenKind,
    /// Of a token for a scan or for events.
    pub project: Option<&'a str>,
    pub scan: Option<&'a str>,
    pub lifetime: Duration,
    pub by: &'a str,
}

impl<'a> NewToken<'a> {
    /// A sign-in of a user whom something else, such as an identity provider, has vouched for.
    pub fn session(user: &'a str, lifetime: Duration) -> Self {
        Self { user, name: SIGN_IN, kind: TokenKind::Session, project: None, scan: None, lifetime, by: user }
    }
}

/// The holder of a live token, with the rights of their own and of their groups put together.
#[derive(Clone, Debug, Deserialize)]
pub struct Bearer {
    pub token: Token,
    pub administrator: bool,
    pub cypher: bool,
    pub values: bool,
    pub groups: Vec<String>,
    roles: Vec<(String, String)>,
}

impl Bearer {
    /// The highest role in each project.
    pub fn roles(&self) -> BTreeMap<String, Role> {
        let mut roles: Vec<(String, Role)> =
            self.roles.iter().filter_map(|(project, role)| Some((project.clone(), role.parse().ok()?))).collect();
        roles.sort();
        roles.into_iter().collect()
    }
}

fn new_secret() -> String {
    PREFIX.to_owned() + &[(); 4].map(|()| keys::random_id()).concat()
}

fn hash(secret: &str) -> String {
    Sha256::digest(secret).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Store {
    /// Who holds this secret. It is read anew each time, so a change of rights holds at once on every gateway.
    pub async fn bearer(&self, secret: &str) -> Result<Option<Bearer>> {
        if !secret.starts_with(PREFIX) {
            return Ok(None);
        }
        self.read_one(cypher!("access/bearer"), json!({"hash": hash(secret)})).await
    }

    /// The token and its secret, which cannot be had again.
    pub async fn create_token(&self, new: NewToken<'_>) -> Result<(Token, String)> {
        check_name(new.name)?;
        let (user, secret) = (Holder::User(new.user), new_secret());
        let token = json!({
            "id": keys::random_id(), "hash": hash(&secret), "name": new.name, "kind": new.kind,
            "project": new.project, "scan": new.scan, "createdBy": new.by,
        });
        let parameters = json!({"user": user.key(), "token": token, "lifetime": new.lifetime.as_millis() as u64});
        let made = self.write(cypher!("access/token-create"), parameters).await?.pop();
        Ok((made.ok_or_else(|| user.missing())?, secret))
    }

    /// Exchanges an invitation for a session and its secret.
    pub async fn accept_invitation(&self, id: &str, lifetime: Duration) -> Result<(Token, String)> {
        let secret = new_secret();
        let parameters =
            json!({"id": id, "name": SIGN_IN, "hash": hash(&secret), "lifetime": lifetime.as_millis() as u64});
        let session = self.write(cypher!("access/invitation-accept"), parameters).await?.pop();
        Ok((session.ok_or_else(|| Error::Invalid("This is not an open invitation.".into()))?, secret))
    }

    /// A user's live tokens, oldest first.
    pub async fn tokens(&self, user: &str) -> Result<Vec<Token>> {
        self.read(cypher!("access/tokens"), json!({"user": Holder::User(user).key()})).await
    }

    /// Whether there was such a token, of this user if one is named.
    pub async fn revoke_token(&self, id: &str, user: Option<&str>) -> Result<bool> {
        let user = user.map(|user| Holder::User(user).key());
        self.changes(cypher!("access/token-delete"), json!({"id": id, "user": user})).await
    }
}
