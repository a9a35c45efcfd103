//! Users, groups, their roles and their tokens. The Cypher is in `cypher/access/`.
//!
//! This only stores. Who may ask for what is the gateway's to decide.

mod tokens;

use lineal_model::fold;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::tokens::{Bearer, NewToken, Token, TokenKind};
use crate::{Error, Result, Store, check_name, keys};

/// The user whose token is in `admin.token`. It always exists, and is always an administrator.
pub const ADMIN: &str = "admin";
/// The group that every user is in.
pub const EVERYONE: &str = "everyone";

/// What someone may do in a project. In rising order: each may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Viewer,
    Steward,
    Administrator,
}

/// Who can be given rights. Names are compared, and kept, without letter case.
#[derive(Clone, Copy, Debug)]
pub enum Holder<'a> {
    User(&'a str),
    Group(&'a str),
}

impl Holder<'_> {
    pub fn name(self) -> String {
        let (Holder::User(name) | Holder::Group(name)) = self;
        fold(name.trim()).into()
    }

    fn sort(self) -> &'static str {
        if matches!(self, Holder::User(_)) { "user" } else { "group" }
    }

    fn key(self) -> String {
        format!("{}:{}", self.sort(), self.name())
    }

    fn missing(self) -> Error {
        Error::Missing(format!("There is no {} named {:?}.", self.sort(), self.name()))
    }
}

/// A change to the rights that hold in the whole instance. `None` leaves one as it is.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Rights {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub administrator: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cypher: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<bool>,
}

/// A user or a group.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub name: String,
    pub administrator: bool,
    pub cypher: bool,
    pub values: bool,
    /// A user's groups, or a group's users.
    pub memberships: Vec<String>,
    pub updated_by: Option<String>,
    pub updated_at: Option<i64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub name: String,
    pub is_group: bool,
    #[serde(deserialize_with = "crate::by_name")]
    pub role: Role,
    pub updated_by: String,
    pub updated_at: i64,
}

impl Store {
    pub async fn users(&self) -> Result<Vec<Account>> {
        self.read(cypher!("access/accounts"), json!({"prefix": "user:", "key": null})).await
    }

    pub async fn groups(&self) -> Result<Vec<Account>> {
        self.read(cypher!("access/accounts"), json!({"prefix": "group:", "key": null})).await
    }

    pub async fn account(&self, holder: Holder<'_>) -> Result<Account> {
        let found = self.read_one(cypher!("access/accounts"), json!({"prefix": holder.key(), "key": holder.key()}));
        found.await?.ok_or_else(|| holder.missing())
    }

    /// Makes or changes a user. `groups`, which must exist, replace those that the user has.
    pub async fn save_user(&self, name: &str, groups: Option<&[String]>, rights: Rights, by: &str) -> Result<Account> {
        check_name(name)?;
        let user = Holder::User(name);
        if user.name() == ADMIN && rights.administrator == Some(false) {
            return Err(Error::Invalid(format!("The user {ADMIN:?} is always an administrator.")));
        }
        let known = if groups.is_some_and(|groups| !groups.is_empty()) { self.groups().await? } else { Vec::new() };
        let key = |name: &String| match Holder::Group(name) {
            group if known.iter().any(|known| known.name == group.name()) => Ok(group.key()),
            group => Err(group.missing()),
        };
        let groups = groups.map(|groups| groups.iter().map(key).collect::<Result<Vec<_>>>()).transpose()?;
        let parameters = json!({"key": user.key(), "name": user.name(), "groups": groups, "rights": rights, "by": by});
        self.run(cypher!("access/user-save"), parameters).await?;
        self.account(user).await
    }

    /// The name of the user whom an identity provider knows as `subject`, who is made under `name` the first time.
    /// `None` if that name is somebody else's: a provider never takes over a user. `groups`, which are made if need
    /// be, replace those that it gave before.
    pub async fn vouched_user(&self, subject: &str, name: &str, groups: &[&str]) -> Result<Option<String>> {
        check_name(name)?;
        let described = |holder: Holder<'_>| json!({"key": holder.key(), "name": holder.name()});
        let mut parameters = described(Holder::User(name));
        parameters["subject"] = subject.into();
        parameters["groups"] = groups.iter().map(|group| described(Holder::Group(group))).collect();
        Ok(self.write(cypher!("access/user-vouched"), parameters).await?.pop())
    }

    pub async fn save_group(&self, name: &str, rights: Rights, by: &str) -> Result<Account> {
        check_name(name)?;
        let group = Holder::Group(name);
        let parameters = json!({"key": group.key(), "name": group.name(), "rights": rights, "by": by});
        self.run(cypher!("access/group-save"), parameters).await?;
        self.account(group).await
    }

    /// Deletes a user or a group with its grants and tokens. What a user wrote stays, under their name.
    pub async fn delete_account(&self, holder: Holder<'_>) -> Result<()> {
        if [Holder::User(ADMIN).key(), Holder::Group(EVERYONE).key()].contains(&holder.key()) {
            return Err(Error::Invalid(format!("The {} {:?} cannot be deleted.", holder.sort(), holder.name())));
        }
        let deleted = self.changes(cypher!("access/holder-delete"), json!({"key": holder.key()})).await?;
        if deleted { Ok(()) } else { Err(holder.missing()) }
    }

    pub async fn grants(&self, project: &str) -> Result<Vec<Grant>> {
        self.read(cypher!("access/grants"), json!({"project": project})).await
    }

    /// Gives the holder this role in the project, in place of any that it was given before.
    pub async fn grant(&self, project: &str, holder: Holder<'_>, role: Role, by: &str) -> Result<()> {
        self.project(project).await?;
        let key = grant_key(project, holder);
        let parameters = json!({"key": key, "project": project, "holder": holder.key(), "role": role, "by": by});
        if self.changes(cypher!("access/grant-save"), parameters).await? { Ok(()) } else { Err(holder.missing()) }
    }

    /// Whether the holder had a role to take away.
    pub async fn revoke(&self, project: &str, holder: Holder<'_>) -> Result<bool> {
        self.changes(cypher!("access/grant-delete"), json!({"key": grant_key(project, holder)})).await
    }

    /// Runs a statement that returns a count, and says whether that is more than none.
    pub(crate) async fn changes(&self, query: &str, parameters: serde_json::Value) -> Result<bool> {
        Ok(self.write::<u64>(query, parameters).await?.iter().any(|&count| count > 0))
    }
}

fn grant_key(project: &str, holder: Holder<'_>) -> i64 {
    keys::of(&[project, &holder.key()])
}
