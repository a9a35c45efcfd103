//! What the one who is asking may do.

use crate::error::{ApiError, Code, Result};

/// In rising order: each may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Viewer,
    Steward,
    Administrator,
}

/// The holder of a token.
#[derive(Clone, Debug)]
pub struct Principal {
    pub name: String,
    /// The role that it has in every project.
    everywhere: Option<Role>,
}

impl Principal {
    pub fn administrator() -> Self {
        Self { name: "admin".into(), everywhere: Some(Role::Administrator) }
    }

    pub fn role(&self, _project: &str) -> Option<Role> {
        self.everywhere
    }

    /// The one check of rights. To someone with no role in it, a project looks as if it did not exist.
    pub fn require(&self, project: &str, needed: Role) -> Result<()> {
        match self.role(project) {
            Some(role) if role >= needed => Ok(()),
            Some(_) => Err(ApiError::new(Code::Forbidden, format!("This takes the role {needed:?} in {project:?}."))),
            None => Err(lineal_store::Error::NoProject(project.into()).into()),
        }
    }
}
