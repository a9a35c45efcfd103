//! Users, groups and their roles.

use async_graphql::{Context, Enum, Object, SimpleObject};
use lineal_store::access::{Account, Holder, Rights};

use super::scans::timestamp;
use super::session::{Access, Session};
use crate::access::{Principal, Role};
use crate::error::{ApiError, Result};

/// What someone may do in a project. Each may do all that the one before may.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(name = "Role", remote = "crate::access::Role")]
enum ProjectRole {
    /// Reads, and keeps views and collections of their own.
    Viewer,
    /// Also writes the business dictionary and corrects lineage.
    Steward,
    /// Also defines and runs scans, and grants roles in the project.
    Administrator,
}

struct Me(Principal);

/// The caller.
#[Object]
impl Me {
    /// The user's name. The holder of `admin.token` is `admin`.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Manages users and projects, and is an administrator in every project.
    async fn administrator(&self) -> bool {
        self.0.is_administrator()
    }

    /// May run Cypher, which sees every project.
    async fn cypher(&self) -> bool {
        self.0.may_use_cypher()
    }

    /// May see the values in profiles: ranges, distributions and commonest values.
    async fn values(&self) -> bool {
        self.0.may_see_values()
    }

    /// With `everyone`.
    async fn groups(&self) -> &[String] {
        &self.0.groups
    }

    /// The caller's highest role in a project, if any.
    async fn role(&self, project: Option<String>) -> Option<ProjectRole> {
        self.0.role(project.as_deref().unwrap_or(lineal_store::DEFAULT_PROJECT)).map(Into::into)
    }

    /// When the token of this request expires. Null for `admin.token`.
    async fn expires_at(&self) -> Option<String> {
        timestamp(self.0.token.as_ref()?.expires_at)
    }
}

/// A person, or a program that acts under its own name.
#[derive(SimpleObject)]
pub struct User {
    /// In lower case.
    pub name: String,
    /// Given to the user directly. A group can give it too.
    administrator: bool,
    /// Given to the user directly. A group can give it too.
    cypher: bool,
    /// May see the values in profiles. A group can give it too.
    values: bool,
    /// With `everyone`.
    groups: Vec<String>,
    /// Who last changed the user.
    updated_by: Option<String>,
    /// When.
    updated_at: Option<String>,
}

/// Users who are given rights together. Every user is in `everyone`.
#[derive(SimpleObject)]
struct UserGroup {
    /// In lower case.
    name: String,
    /// Its users administer the whole server.
    administrator: bool,
    /// Its users may run Cypher.
    cypher: bool,
    /// Its users may see the values in profiles.
    values: bool,
    /// Their names.
    users: Vec<String>,
    /// Who last changed the group.
    updated_by: Option<String>,
    /// When.
    updated_at: Option<String>,
}

/// A role in a project, given to a user or to a group.
#[derive(SimpleObject)]
struct Grant {
    /// Null if it is given to a group.
    user: Option<String>,
    /// Null if it is given to a user.
    group: Option<String>,
    /// What they may do.
    role: ProjectRole,
    /// Who gave it.
    updated_by: String,
    /// When.
    updated_at: Option<String>,
}

impl From<Account> for User {
    fn from(Account { name, administrator, cypher, values, memberships, updated_by, updated_at }: Account) -> Self {
        Self {
            name,
            administrator,
            cypher,
            values,
            groups: memberships,
            updated_by,
            updated_at: updated_at.and_then(timestamp),
        }
    }
}

impl From<Account> for UserGroup {
    fn from(account: Account) -> Self {
        let User { name, administrator, cypher, values, groups, updated_by, updated_at } = account.into();
        Self { name, administrator, cypher, values, users: groups, updated_by, updated_at }
    }
}

impl From<lineal_store::access::Grant> for Grant {
    fn from(grant: lineal_store::access::Grant) -> Self {
        let (user, group) = if grant.is_group { (None, Some(grant.name)) } else { (Some(grant.name), None) };
        Self {
            user,
            group,
            role: grant.role.into(),
            updated_by: grant.updated_by,
            updated_at: timestamp(grant.updated_at),
        }
    }
}

/// The session, if its caller administers the whole server.
pub fn administrator<'a>(ctx: &'a Context<'_>) -> Result<&'a Session> {
    ctx.session().principal.require_administrator().map(|()| ctx.session())
}

fn holder<'a>(user: &'a Option<String>, group: &'a Option<String>) -> Result<Holder<'a>> {
    match (user, group) {
        (Some(user), None) => Ok(Holder::User(user)),
        (None, Some(group)) => Ok(Holder::Group(group)),
        _ => Err(ApiError::bad_request("Give either `user` or `group`.")),
    }
}

#[derive(Default)]
pub struct AccountQuery;

#[Object]
impl AccountQuery {
    /// Who the caller is, and what they may do.
    async fn me(&self, ctx: &Context<'_>) -> Me {
        Me(ctx.session().principal.clone())
    }

    /// By name. For administrators of the server.
    async fn users(&self, ctx: &Context<'_>) -> Result<Vec<User>> {
        Ok(administrator(ctx)?.gateway.store.users().await?.into_iter().map(User::from).collect())
    }

    /// By name. For administrators of the server.
    async fn groups(&self, ctx: &Context<'_>) -> Result<Vec<UserGroup>> {
        Ok(administrator(ctx)?.gateway.store.groups().await?.into_iter().map(UserGroup::from).collect())
    }

    /// Who has a role in a project. For its administrators.
    async fn grants(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Vec<Grant>> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        Ok(ctx.session().gateway.store.grants(&scope.name).await?.into_iter().map(Grant::from).collect())
    }
}

#[derive(Default)]
pub struct AccountMutation;

#[Object]
impl AccountMutation {
    /// Makes a user, or changes what is given. For administrators of the server.
    async fn save_user(
        &self,
        ctx: &Context<'_>,
        name: String,
        #[graphql(desc = "Replaces the user's groups.")] groups: Option<Vec<String>>,
        administrator: Option<bool>,
        cypher: Option<bool>,
        values: Option<bool>,
    ) -> Result<User> {
        let Session { gateway, principal, .. } = self::administrator(ctx)?;
        let rights = Rights { administrator, cypher, values };
        Ok(gateway.store.save_user(&name, groups.as_deref(), rights, &principal.name).await?.into())
    }

    /// Deletes a user's roles and tokens with the user. What they wrote stays. For administrators of the server.
    async fn delete_user(&self, ctx: &Context<'_>, name: String) -> Result<bool> {
        administrator(ctx)?.gateway.store.delete_account(Holder::User(&name)).await?;
        Ok(true)
    }

    /// Makes a group, or changes what is given. For administrators of the server.
    async fn save_group(
        &self,
        ctx: &Context<'_>,
        name: String,
        administrator: Option<bool>,
        cypher: Option<bool>,
        values: Option<bool>,
    ) -> Result<UserGroup> {
        let Session { gateway, principal, .. } = self::administrator(ctx)?;
        Ok(gateway.store.save_group(&name, Rights { administrator, cypher, values }, &principal.name).await?.into())
    }

    /// Deletes a group and its roles. Its users stay. For administrators of the server.
    async fn delete_group(&self, ctx: &Context<'_>, name: String) -> Result<bool> {
        administrator(ctx)?.gateway.store.delete_account(Holder::Group(&name)).await?;
        Ok(true)
    }

    /// Gives a user or a group a role in a project, in place of the one that it had. For the project's administrators.
    async fn grant(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        user: Option<String>,
        group: Option<String>,
        role: ProjectRole,
    ) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let Session { gateway, principal, .. } = ctx.session();
        gateway.store.grant(&scope.name, holder(&user, &group)?, role.into(), &principal.name).await?;
        Ok(true)
    }

    /// Takes a role away, and says whether there was one. For the project's administrators.
    async fn revoke(
        &self,
        ctx: &Context<'_>,
        project: Option<String>,
        user: Option<String>,
        group: Option<String>,
    ) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        Ok(ctx.session().gateway.store.revoke(&scope.name, holder(&user, &group)?).await?)
    }
}
