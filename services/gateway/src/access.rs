//! What the one who is asking may do. Every check of rights is a method of [`Principal`].

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use lineal_ingest::{Definition, Source};
pub use lineal_store::access::Role;
use lineal_store::access::{ADMIN, Bearer, EVERYONE, Token, TokenKind};

use crate::Gateway;
use crate::error::{ApiError, Code, Result};

/// The holder of a token.
#[derive(Clone, Debug)]
pub struct Principal {
    /// The user's name, in lower case.
    pub name: String,
    pub groups: Vec<String>,
    /// `None` for the token in `admin.token`.
    pub token: Option<Arc<Token>>,
    administrator: bool,
    cypher: bool,
    values: bool,
    roles: Arc<BTreeMap<String, Role>>,
}

fn forbidden(message: impl Into<String>) -> ApiError {
    ApiError::new(Code::Forbidden, message)
}

impl From<Bearer> for Principal {
    fn from(bearer: Bearer) -> Self {
        let roles = bearer.roles().into();
        let Bearer { token, administrator, cypher, values, groups, .. } = bearer;
        Self { name: token.user.clone(), groups, token: Some(token.into()), administrator, cypher, values, roles }
    }
}

impl Principal {
    /// The holder of `admin.token`.
    pub fn administrator() -> Self {
        let (name, groups) = (ADMIN.into(), vec![EVERYONE.into()]);
        Self { name, groups, token: None, administrator: true, cypher: true, values: true, roles: Arc::default() }
    }

    pub fn kind(&self) -> TokenKind {
        self.token.as_ref().map_or(TokenKind::Session, |token| token.kind)
    }

    /// Whether the token stands for its user, and not for one task.
    fn is_whole(&self) -> bool {
        matches!(self.kind(), TokenKind::Session | TokenKind::Api)
    }

    /// Of the whole instance: manages users and projects, and is an administrator in every project.
    pub fn is_administrator(&self) -> bool {
        self.is_whole() && self.administrator
    }

    pub fn may_use_cypher(&self) -> bool {
        self.is_whole() && (self.cypher || self.administrator)
    }

    /// The values in the profiles of the projects that the user has a role in.
    pub fn may_see_values(&self) -> bool {
        self.is_whole() && (self.values || self.administrator)
    }

    fn role_of_user(&self, project: &str) -> Option<Role> {
        if self.administrator { Some(Role::Administrator) } else { self.roles.get(project).copied() }
    }

    pub fn role(&self, project: &str) -> Option<Role> {
        self.role_of_user(project).filter(|_| self.is_whole())
    }

    /// To someone with no role in it, a project looks as if it did not exist.
    pub fn require(&self, project: &str, needed: Role) -> Result<()> {
        match self.role(project) {
            Some(role) if role >= needed => Ok(()),
            Some(_) => Err(forbidden(format!("This takes the role {needed:?} in {project:?}."))),
            None => Err(lineal_store::Error::NoProject(project.into()).into()),
        }
    }

    pub fn require_administrator(&self) -> Result<()> {
        if self.is_administrator() {
            Ok(())
        } else {
            Err(forbidden("This takes an administrator of the whole server."))
        }
    }

    /// For posting OpenLineage events.
    pub fn require_events(&self, project: &str) -> Result<()> {
        self.require_task(TokenKind::Events, project, None)
    }

    /// For sending a scan's documents, and following that run.
    pub fn require_upload(&self, project: &str, scan: &str) -> Result<()> {
        self.require_task(TokenKind::Scan, project, Some(scan))
    }

    /// A token for one task is good only while its user could do that task.
    fn require_task(&self, kind: TokenKind, project: &str, scan: Option<&str>) -> Result<()> {
        match &self.token {
            Some(token) if !self.is_whole() => {
                let fits = (token.kind, token.project.as_deref(), token.scan.as_deref()) == (kind, Some(project), scan);
                let allowed = fits && self.role_of_user(project) == Some(Role::Administrator);
                if allowed { Ok(()) } else { Err(forbidden("This token is not good for that project or scan.")) }
            }
            _ => self.require(project, Role::Administrator),
        }
    }
}

/// The path with links and `..` resolved. One that only a worker has is taken as written, if it has no `..`.
fn real(path: &Path) -> Option<PathBuf> {
    let as_written = || (!path.components().any(|part| part == Component::ParentDir)).then(|| path.to_owned());
    dunce::canonicalize(path).ok().or_else(as_written)
}

impl Gateway {
    /// Whoever scans a folder can then read its files, so the folder must be one that the settings allow, or lie in one
    /// that the project scans already.
    pub(crate) async fn require_folder(&self, principal: &Principal, project: &str, path: &Path) -> Result<()> {
        if principal.token.is_none() && self.settings.admin_token_scans_anywhere {
            return Ok(());
        }
        let scans = self.store.scans(project).await?;
        let scanned = scans.iter().filter_map(|scan| match Definition::of(scan).ok()?.source {
            Source::Folder { path, .. } | Source::DataFiles { path, .. } => Some(path),
            _ => None,
        });
        let mut allowed =
            self.settings.allowed_folders.iter().cloned().chain(scanned).filter_map(|folder| real(&folder));
        if real(path).is_some_and(|path| allowed.any(|folder| path.starts_with(folder))) {
            return Ok(());
        }
        Err(forbidden(format!(
            "The server may not scan {}: add it to the setting scan.allowed_folders.",
            path.display()
        )))
    }
}
