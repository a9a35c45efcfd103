//! The `lineal.toml` at the top of a scanned folder, whose mappings travel with the files.

use std::collections::BTreeMap;
use std::path::Path;

use lineal_model::{Document, Home, Mappings};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{CollectError, decode, document};

pub const SETTINGS_FILE: &str = "lineal.toml";

/// All that is kept of the file. The rest belongs to one machine, and may hold a password.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    mappings: Mappings,
}

/// Reads TOML. A fault is given with its line's number but not its text, which may hold a secret.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })
}

/// The mappings of the folder `root` as a document, if it has any. Faulty ones fail the scan, since reading on
/// without them would give wrong names.
pub(crate) fn collect(root: &Path, scan: &str) -> Result<Option<Document>, CollectError> {
    let path = root.join(SETTINGS_FILE);
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return Ok(None);
    }
    let bytes = std::fs::read(&path).map_err(|cause| CollectError::Io { path: path.clone(), cause })?;
    let faulty = |fault| CollectError::Settings { path: path.clone(), fault };
    let kept: Kept = parse_toml(&decode(&bytes)).map_err(faulty)?;
    let text = serde_json::to_string_pretty(&kept).map_err(|error| faulty(error.to_string()))?;
    Ok((kept.mappings != Mappings::default()).then(|| document(scan, DOCUMENT, &text)))
}

/// The path of the document that [`collect`] makes.
const DOCUMENT: &str = "lineal.toml/mappings.json";

/// The mappings of all of a project's scans.
pub(crate) struct FolderSettings<'a>(BTreeMap<&'a str, Mappings>);

impl<'a> FolderSettings<'a> {
    pub fn of(documents: &'a [Document]) -> Self {
        let read =
            |one: &'a Document| Some((one.scan.as_str(), serde_json::from_str::<Kept>(&one.text).ok()?.mappings));
        Self(documents.iter().filter(|one| one.path == DOCUMENT).filter_map(read).collect())
    }

    /// The project's own mappings on top of those of its scans, whose names hold in the whole project.
    pub fn under(&self, project: &Mappings) -> Mappings {
        let mut all = Mappings::default();
        self.0.values().for_each(|own| all.extend(Mappings { folders: BTreeMap::new(), ..own.clone() }));
        all.extend(project.clone());
        all
    }

    /// Where a document's own scan says that it runs. A scan's folders mean nothing in another scan.
    pub fn home(&self, document: &Document) -> Option<&Home> {
        self.0.get(document.scan.as_str())?.folder(&document.path)
    }
}
