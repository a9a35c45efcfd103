//! `lineal access`: users, groups and roles.

use std::process::ExitCode;

use serde_json::{Value, json};

use crate::Context;
use crate::api::{self, Api, Target};
use crate::output::{self, Format};

const ME: &str =
    "query($project: String) { me { name role(project: $project) administrator cypher values groups expiresAt } }";
const USERS: &str = "{ users { name groups administrator cypher values } }";
const GROUPS: &str = "{ groups { name users administrator cypher values } }";
const GRANTS: &str = "query($project: String) { grants(project: $project) { user group role updatedBy updatedAt } }";
const INVITE: &str = "mutation($name: String!, $groups: [String!], $days: Int!) {
    inviteUser(name: $name, groups: $groups, days: $days) { secret token { user expiresAt } }
}";
const SAVE_USER: &str = "mutation($name: String!, $groups: [String!], $administrator: Boolean, $cypher: Boolean, $values: Boolean) {
    saveUser(name: $name, groups: $groups, administrator: $administrator, cypher: $cypher, values: $values) { name groups administrator cypher values }
}";
const SAVE_GROUP: &str = "mutation($name: String!, $administrator: Boolean, $cypher: Boolean, $values: Boolean) {
    saveGroup(name: $name, administrator: $administrator, cypher: $cypher, values: $values) { name users administrator cypher values }
}";
const DELETE_USER: &str = "mutation($user: String!) { deleteUser(name: $user) }";
const DELETE_GROUP: &str = "mutation($group: String!) { deleteGroup(name: $group) }";
const GRANT: &str = "mutation($project: String, $user: String, $group: String, $role: Role!) {
    grant(project: $project, user: $user, group: $group, role: $role)
}";
const REVOKE: &str = "mutation($project: String, $user: String, $group: String) { revoke(project: $project, user: $user, group: $group) }";

const USER: &[&str] = &["name", "groups", "administrator", "cypher", "values"];
const GROUP: &[&str] = &["name", "users", "administrator", "cypher", "values"];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show who you are, and your role in the project
    Me,
    /// Make a user if need be, and print a link that signs them in once
    Invite {
        name: String,
        #[command(flatten)]
        groups: Groups,
        /// How long the link is good
        #[arg(long, default_value_t = 7)]
        days: u32,
    },
    /// List the users
    Users,
    /// Make or change a user
    User {
        name: String,
        #[command(flatten)]
        groups: Groups,
        #[command(flatten)]
        rights: Rights,
    },
    /// List the groups
    Groups,
    /// Make or change a group
    Group {
        name: String,
        #[command(flatten)]
        rights: Rights,
    },
    /// Delete a user or a group, with its roles and tokens
    Delete(Holder),
    /// List who has a role in the project
    Grants,
    /// Give a role in the project
    Grant {
        #[arg(value_parser = ["viewer", "steward", "administrator"])]
        role: String,
        #[command(flatten)]
        holder: Holder,
    },
    /// Take away a role in the project
    Revoke(Holder),
}

#[derive(clap::Args)]
struct Groups {
    /// All of the user's groups, separated by commas; `everyone` alone leaves the others
    #[arg(long, value_delimiter = ',')]
    groups: Option<Vec<String>>,
}

#[derive(clap::Args)]
struct Rights {
    /// Whether it administers the whole server
    #[arg(long)]
    administrator: Option<bool>,
    /// Whether it may run Cypher, which sees every project
    #[arg(long)]
    cypher: Option<bool>,
    /// Whether it may see the values in profiles
    #[arg(long)]
    values: Option<bool>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Holder {
    #[arg(long)]
    user: Option<String>,
    #[arg(long)]
    group: Option<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    api::with(context, &args.target, async |api| {
        let (query, variables, columns): (_, _, &[&str]) = match &args.action {
            Action::Me => {
                (ME, json!({}), &["name", "role", "administrator", "cypher", "values", "groups", "expiresAt"])
            }
            Action::Invite { name, groups, days } => {
                return invite(api, json!({"name": name, "groups": groups.groups, "days": days}), context).await;
            }
            Action::Users => (USERS, json!({}), USER),
            Action::User { name, groups: Groups { groups }, rights: Rights { administrator, cypher, values } } => (
                SAVE_USER,
                json!({"name": name, "groups": groups, "administrator": administrator, "cypher": cypher, "values": values}),
                USER,
            ),
            Action::Groups => (GROUPS, json!({}), GROUP),
            Action::Group { name, rights: Rights { administrator, cypher, values } } => (
                SAVE_GROUP,
                json!({"name": name, "administrator": administrator, "cypher": cypher, "values": values}),
                GROUP,
            ),
            Action::Delete(Holder { user: Some(user), .. }) => (DELETE_USER, json!({ "user": user }), &[]),
            Action::Delete(Holder { group, .. }) => (DELETE_GROUP, json!({ "group": group }), &[]),
            Action::Grants => (GRANTS, json!({}), &["user", "group", "role", "updatedBy", "updatedAt"]),
            Action::Grant { role, holder: Holder { user, group } } => {
                (GRANT, json!({"user": user, "group": group, "role": role.to_uppercase()}), &[])
            }
            Action::Revoke(Holder { user, group }) => (REVOKE, json!({"user": user, "group": group}), &[]),
        };
        Ok(output::records(context.format(), columns, &api.ask(query, variables).await?)?)
    })
}

async fn invite(api: &Api, variables: Value, context: &Context) -> anyhow::Result<ExitCode> {
    let invitation: Value = api.ask(INVITE, variables).await?;
    let link = api.url(&format!("#invite={}", output::shown(&invitation["secret"])));
    let record =
        json!({"user": invitation["token"]["user"], "link": link, "expiresAt": invitation["token"]["expiresAt"]});
    match context.format() {
        Format::Text => output::text(&link)?,
        format => drop(output::records(format, &["user", "link", "expiresAt"], &record)?),
    }
    Ok(ExitCode::SUCCESS)
}
