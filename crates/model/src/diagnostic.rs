//! What could not be read, and what to do about it.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use crate::{Key, Place};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    /// Nothing was lost.
    Info,
    /// Lineage may be missing, or the estate has a fault.
    Warning,
    /// The scan itself went wrong.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A kind of diagnostic. Each reader declares its own as constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    /// Stable and in kebab case, such as `sql-syntax`.
    pub name: &'static str,
    pub severity: Severity,
    /// The next step, as a sentence.
    pub help: &'static str,
}

impl Code {
    pub const fn warning(name: &'static str, help: &'static str) -> Self {
        Self { name, severity: Severity::Warning, help }
    }

    pub const fn info(name: &'static str, help: &'static str) -> Self {
        Self { name, severity: Severity::Info, help }
    }

    pub fn at(self, place: Place, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code: self, message: message.into(), place, element: None, help: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    pub place: Place,
    /// The element that it is about.
    pub element: Option<Key>,
    /// A next step that replaces the code's own.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn about(self, element: Key) -> Self {
        Self { element: Some(element), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
