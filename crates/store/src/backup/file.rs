//! The file: gzipped lines of JSON. A header comes first, then the nodes, and last their number.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::migrate::{LATEST, VERSION, is_newer};
use crate::{Error, Result};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    LinealBackup(Header),
    Node(Node),
    End { nodes: usize },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: u32,
    /// The version that wrote it, and the last migration that its store had.
    #[serde(default)]
    lineal: String,
    #[serde(default)]
    pub migration: u32,
    #[serde(default)]
    taken: jiff::Timestamp,
}

impl Header {
    pub fn now() -> Self {
        Self { format: FORMAT, lineal: VERSION.into(), migration: LATEST, taken: jiff::Timestamp::now() }
    }
}

pub(super) type Properties = BTreeMap<String, Value>;

#[derive(Serialize, Deserialize)]
pub(super) struct Node {
    /// Means nothing outside its file.
    pub id: u32,
    pub labels: Vec<String>,
    pub properties: Properties,
    /// The type, the target and the properties of each relationship that leaves it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<(String, u32, Properties)>,
}

/// What a whole backup holds.
#[derive(Debug, Default, Serialize)]
pub struct Contents {
    pub taken: String,
    pub projects: usize,
    pub documents: usize,
    /// All other nodes: users, annotations, runs and so on.
    pub records: usize,
}

/// The nodes of a file, in order.
pub(super) struct Nodes {
    path: PathBuf,
    lines: Lines<BufReader<GzDecoder<File>>>,
    count: usize,
}

impl Nodes {
    /// Refuses a file that is no backup, or that a newer lineal wrote.
    pub fn open(path: &Path) -> Result<(Header, Nodes)> {
        let name = path.display();
        let file = File::open(path).map_err(|error| Error::Invalid(format!("Cannot read {name}: {error}.")))?;
        let mut lines = BufReader::new(GzDecoder::new(file)).lines();
        let Some(Line::LinealBackup(header)) = lines.next().and_then(|line| serde_json::from_str(&line.ok()?).ok())
        else {
            return Err(Error::Invalid(format!("{name} is not a backup as `lineal backup` writes one.")));
        };
        if header.format > FORMAT || header.migration > LATEST || is_newer(&header.lineal) {
            let Header { lineal, format, .. } = header;
            return Err(Error::Invalid(format!(
                "A newer lineal ({lineal}, format {format}) wrote {name}. Upgrade lineal."
            )));
        }
        Ok((header, Nodes { path: path.into(), lines, count: 0 }))
    }

    /// The next node with the length of its line, and `None` only at the end of a file that is whole.
    pub fn next(&mut self) -> Result<Option<(Node, usize)>> {
        let text = self.lines.next().and_then(|line| line.ok()).unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(Line::Node(node)) => {
                self.count += 1;
                Ok(Some((node, text.len())))
            }
            // Reading past the last line is what checks gzip's sum.
            Ok(Line::End { nodes }) if nodes == self.count && self.lines.next().is_none() => Ok(None),
            _ => Err(Error::Invalid(format!("{} is cut off or damaged.", self.path.display()))),
        }
    }
}

/// Reads a backup to its end, and fails unless this lineal can restore all of it. This blocks.
pub fn inspect(path: &Path) -> Result<Contents> {
    let (header, mut nodes) = Nodes::open(path)?;
    let mut contents = Contents { taken: format!("{:.0}", header.taken), ..Contents::default() };
    while let Some((node, _)) = nodes.next()? {
        let is = |label: &str| node.labels.iter().any(|own| own == label);
        match (is("LinealProject"), is("Document")) {
            (true, _) => contents.projects += 1,
            (_, true) => contents.documents += 1,
            _ => contents.records += 1,
        }
    }
    Ok(contents)
}
