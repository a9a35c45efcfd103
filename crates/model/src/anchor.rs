//! Keeps what people wrote on an element whose id changes.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::directory::UNNAMED_ID;
use crate::{Graph, Kind, Mappings, Str, fold};

/// An element as it was when somebody wrote about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    pub path: String,
    pub kind: Kind,
    pub id: String,
}

/// What has become of a steward's correction in one graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub correction: String,
    /// The ids that the ends of its edge have now.
    pub from: Option<String>,
    pub to: Option<String>,
    /// Why it has no effect.
    pub problem: Option<String>,
}

/// Elements by kind and dotted name; with `true`, by that name less its database. `None` stands for several.
type Names = FxHashMap<(Kind, Str, bool), Option<u32>>;

impl Anchor {
    /// Its dotted name in lower case, once the mappings are applied to that.
    fn mapped_path(&self, mappings: &Mappings) -> Str {
        let path = fold(&self.path);
        let renamed = mappings.databases.iter().find_map(|(old, new)| {
            let rest = path.strip_prefix(fold(old).as_str()).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some(fold(new) + rest)
        });
        renamed.unwrap_or(path)
    }

    /// Its id less the name of its scan, if it holds that. A data file's folder is part of what the file is.
    fn within_scan(&self) -> Option<&str> {
        let (_, rest) = self.id.strip_prefix("folder:")?.split_once('/')?;
        rest.split('/').next()?.contains(':').then_some(rest)
    }
}

impl Graph {
    pub fn anchor(&self, index: u32) -> Anchor {
        let element = self.element(index);
        Anchor { path: self.path(index), kind: element.kind, id: element.id.to_string() }
    }

    /// The element that each anchor stands for: the one with its id, or else the only one of its kind and dotted
    /// name. That follows a database mapping, a database that gains a name, a scan under another name and an upgrade.
    pub fn follow<'a>(&self, anchors: impl IntoIterator<Item = &'a Anchor>, mappings: &Mappings) -> Vec<Option<u32>> {
        let (anchors, mut found): (Vec<&Anchor>, Vec<Option<u32>>) =
            anchors.into_iter().map(|anchor| (anchor, self.find(&anchor.id))).unzip();
        let missing = (0..found.len()).filter(|&at| found[at].is_none());
        let missing: Vec<(usize, Str)> = missing.map(|at| (at, anchors[at].mapped_path(mappings))).collect();
        if missing.is_empty() {
            return found;
        }
        // A name may itself hold dots.
        let mut wanted = FxHashSet::default();
        for (_, path) in &missing {
            wanted.extend(path.match_indices('.').map(|(dot, _)| &path[dot + 1..]).chain([path.as_str()]));
        }
        let names = self.names(&wanted);
        let folders: Vec<_> = self.elements.iter().filter(|one| one.kind == Kind::Folder).collect();
        for (at, path) in missing {
            let anchor = anchors[at];
            let unnamed = anchor.id.split_once('/').is_some_and(|(root, _)| root == UNNAMED_ID);
            found[at] = names.get(&(anchor.kind, path, unnamed)).copied().unwrap_or_else(|| {
                let rest = anchor.within_scan()?;
                let mut moved = folders.iter().filter_map(|folder| self.find(&format!("{}/{rest}", folder.id)));
                moved.next().filter(|_| moved.next().is_none())
            });
        }
        found
    }

    fn names(&self, wanted: &FxHashSet<&str>) -> Names {
        let mut names = Names::default();
        for (index, element) in (0..).zip(&self.elements).filter(|(_, one)| wanted.contains(fold(&one.name).as_str())) {
            let path = self.path(index);
            let root = self.ancestry(index).last().map(|root| self.element(root));
            let database = root.filter(|root| root.kind == Kind::Database);
            let inside = database.and_then(|root| path.strip_prefix(root.name.as_str())?.strip_prefix('.'));
            for (name, partial) in [(path.as_str(), false)].into_iter().chain(inside.map(|name| (name, true))) {
                names.entry((element.kind, fold(name), partial)).and_modify(|one| *one = None).or_insert(Some(index));
            }
        }
        names
    }
}
