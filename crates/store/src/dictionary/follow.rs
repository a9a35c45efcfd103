//! Keeping annotations on elements whose ids change.

use std::collections::{BTreeMap, HashMap, HashSet};

use lineal_model::{Anchor, Graph, Kind, Mappings};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Dictionary, Subject};
use crate::read::{Node, Reader};
use crate::{Error, Result};

/// Where an annotation is.
#[derive(Deserialize)]
struct Seat {
    id: String,
    path: String,
    name: String,
    #[serde(deserialize_with = "crate::by_name")]
    kind: Kind,
    /// The id that it was written on, if it has followed its element since.
    origin: Option<String>,
}

/// An element that is gone, and has left annotations on itself or on what it held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vanished {
    pub id: String,
    pub path: String,
    pub annotations: u32,
}

impl Seat {
    /// The id and dotted name of its element, then of each that holds it, short of systems.
    fn holders(&self) -> Vec<(&str, &str)> {
        let systems = if self.id.starts_with("db:") { 2 } else { 1 };
        let above = self.path.strip_suffix(&self.name).and_then(|path| path.strip_suffix('.'));
        let paths = std::iter::successors(above, |path| Some(path.rsplit_once('.')?.0));
        let ids: Vec<&str> = Node::ancestor_ids(&self.id).skip(systems).collect();
        [(self.id.as_str(), self.path.as_str())].into_iter().chain(ids.into_iter().rev().zip(paths)).collect()
    }
}

impl Dictionary {
    /// Moves each annotation whose element has got another id through a mapping or an upgrade. It goes back if the
    /// element that it was written on returns.
    pub async fn follow(&self, graph: &Graph, mappings: &Mappings) -> Result<()> {
        let seats = self.anchors().await?;
        let anchor = |seat: &Seat| Anchor { path: seat.path.clone(), kind: seat.kind, id: seat.id.clone() };
        let found = graph.follow(&seats.iter().map(anchor).collect::<Vec<_>>(), mappings);
        let mut taken = HashSet::new();
        let moves = seats.iter().zip(found).filter_map(|(seat, found)| {
            let (index, origin) = match seat.origin.as_deref().and_then(|origin| graph.find(origin)) {
                Some(returned) => (returned, None),
                None if *graph.element(found?).id == seat.id => return None,
                None => (found?, Some(seat.origin.as_ref().unwrap_or(&seat.id))),
            };
            let Anchor { path, kind, id } = graph.anchor(index);
            let subject = Subject { id, name: graph.element(index).name.to_string(), kind, path };
            taken.insert(index).then(|| self.movement(&seat.id, &subject, origin.map(String::as_str)))
        });
        self.move_all(moves.collect(), None).await.map(drop)
    }

    /// What to give [`Dictionary::reattach`], by dotted name. A renamed table is listed once for all its columns.
    pub async fn vanished(&self) -> Result<Vec<Vanished>> {
        let seats = self.anchors().await?;
        let holders: Vec<_> = seats.iter().map(Seat::holders).collect();
        let ids: HashSet<&str> = holders.iter().flatten().map(|&(id, _)| id).collect();
        let present = Reader::new(self.store.clone(), &self.project).elements(&Vec::from_iter(ids)).await?;
        let present: HashSet<&str> = present.iter().map(|node| node.id.as_str()).collect();
        let mut counts: BTreeMap<(&str, &str), u32> = BTreeMap::new();
        for line in &holders {
            if let Some(&(id, path)) = line.iter().take_while(|(id, _)| !present.contains(id)).last() {
                *counts.entry((path, id)).or_default() += 1;
            }
        }
        let listed =
            |((path, id), annotations): ((&str, &str), u32)| Vanished { id: id.into(), path: path.into(), annotations };
        Ok(counts.into_iter().map(listed).collect())
    }

    /// Moves what is written about one element, and about all that it held, to another and its members of the same
    /// names. Gives the number moved; an element that has an annotation of its own is passed over.
    pub async fn reattach(&self, from: &str, to: &str, by: &str) -> Result<u64> {
        let anchors = self.anchors().await?;
        let target = |anchor: &Seat| {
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

    async fn anchors(&self) -> Result<Vec<Seat>> {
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
