//! Keeping annotations on elements whose ids change.

use std::collections::{HashMap, HashSet};

use lineal_model::{Graph, Kind, Mappings, Str, fold};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Dictionary, Subject};
use crate::read::Reader;
use crate::{Error, Result};

/// The ids of what lies in a database that has no name start so.
const IN_UNNAMED_DATABASE: &str = "db:/";

/// Where an annotation is.
#[derive(Deserialize)]
struct Anchor {
    id: String,
    path: String,
    name: String,
    #[serde(deserialize_with = "crate::by_name")]
    kind: Kind,
    /// The id that it was written on, if it has followed its element since.
    origin: Option<String>,
}

/// Elements by kind and dotted name; with `true`, by that name less its database. `None` stands for several.
type Names = HashMap<(Kind, Str, bool), Option<u32>>;

fn names(graph: &Graph, wanted: &HashSet<Str>) -> Names {
    let mut names = Names::new();
    for (index, element) in (0..).zip(&graph.elements).filter(|(_, element)| wanted.contains(&fold(&element.name))) {
        let path = graph.path(index);
        let root =
            graph.ancestry(index).last().map(|root| graph.element(root)).filter(|root| root.kind == Kind::Database);
        let inside = root.and_then(|root| path.strip_prefix(root.name.as_str())?.strip_prefix('.'));
        for (name, partial) in [(path.as_str(), false)].into_iter().chain(inside.map(|name| (name, true))) {
            names.entry((element.kind, fold(name), partial)).and_modify(|one| *one = None).or_insert(Some(index));
        }
    }
    names
}

impl Anchor {
    /// The one element that has its kind and its dotted name, once the mappings are applied to that.
    fn successor(&self, names: &Names, mappings: &Mappings) -> Option<u32> {
        let path = fold(&self.path);
        let renamed = mappings.databases.iter().find_map(|(old, new)| {
            let rest = path.strip_prefix(fold(old).as_str()).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some(fold(new) + rest)
        });
        *names.get(&(self.kind, renamed.unwrap_or(path), self.id.starts_with(IN_UNNAMED_DATABASE)))?
    }
}

impl Dictionary {
    /// Moves each annotation whose element has got another id through a mapping or an upgrade. It goes back if the
    /// element that it was written on returns.
    pub async fn follow(&self, graph: &Graph, mappings: &Mappings) -> Result<()> {
        let anchors = self.anchors().await?;
        let orphans = anchors.iter().filter(|anchor| graph.find(&anchor.id).is_none());
        let wanted: HashSet<Str> =
            orphans.flat_map(|one| [fold(&one.name), fold(mappings.database(&one.name))]).collect();
        let names = if wanted.is_empty() { Names::new() } else { names(graph, &wanted) };
        let mut taken = HashSet::new();
        let moves = anchors.iter().filter_map(|anchor| {
            let (index, origin) = match anchor.origin.as_deref().and_then(|origin| graph.find(origin)) {
                Some(returned) => (returned, None),
                None if graph.find(&anchor.id).is_some() => return None,
                None => (anchor.successor(&names, mappings)?, Some(anchor.origin.as_ref().unwrap_or(&anchor.id))),
            };
            let element = graph.element(index);
            let (id, name) = (element.id.to_string(), element.name.to_string());
            let subject = Subject { id, name, kind: element.kind, path: graph.path(index) };
            taken.insert(index).then(|| self.movement(&anchor.id, &subject, origin.map(String::as_str)))
        });
        self.move_all(moves.collect(), None).await.map(drop)
    }

    /// Moves what is written about one element, and about all that it held, to another and its members of the same
    /// names. Gives the number moved; an element that has an annotation of its own is passed over.
    pub async fn reattach(&self, from: &str, to: &str, by: &str) -> Result<u64> {
        let anchors = self.anchors().await?;
        let target = |anchor: &Anchor| {
            let rest = anchor.id.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some((format!("{to}{rest}"), anchor.id.clone()))
        };
        let sources: HashMap<String, String> = anchors.iter().filter_map(target).collect();
        if sources.is_empty() {
            return Err(Error::Missing(format!("Nothing is written about {from:?}.")));
        }
        let ids: Vec<&str> = sources.keys().map(String::as_str).collect();
        let targets = Reader::new(self.store.clone(), &self.project).elements(&ids).await?;
        let moves = targets.iter().map(|node| self.movement(&sources[&node.id], &node.into(), None));
        self.move_all(moves.collect(), Some(by)).await
    }

    async fn anchors(&self) -> Result<Vec<Anchor>> {
        self.read(cypher!("dictionary/anchors"), json!({})).await
    }

    fn movement(&self, from: &str, to: &Subject, origin: Option<&str>) -> Value {
        let mut set = to.properties();
        (set["key"], set["origin"]) = (self.element_key(&to.id).into(), origin.into());
        json!({"from": self.element_key(from), "set": set})
    }

    async fn move_all(&self, rows: Vec<Value>, by: Option<&str>) -> Result<u64> {
        if rows.is_empty() {
            return Ok(0);
        }
        Ok(self.count(cypher!("dictionary/move"), json!({"rows": rows, "by": by})).await?.unwrap_or(0))
    }
}
