//! What stewards have ruled about privacy, and where personal data has been found. The Cypher is in `cypher/privacy/`.
//!
//! Classes are worked out when a graph is written and kept with one node for each object, so that listing the reports
//! which show personal data walks no edge.

use std::collections::{HashMap, HashSet};

use lineal_model::{Anchor, Graph, Kind, Mappings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::read::{Page, Reader};
use crate::write::Lease;
use crate::{Error, Result, Store, keys};

/// A steward's word on one column. It outlives rescans, and follows the column as an annotation does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrivacyRuling {
    pub element: String,
    pub path: String,
    pub kind: String,
    /// The id that it was made on, if it has followed its element since.
    pub origin: Option<String>,
    /// These two take the place of what the classifier says of the column itself.
    pub privacy: String,
    pub semantic_type: Option<String>,
    /// No class reaches the column from upstream.
    pub anonymous: bool,
    pub note: Option<String>,
    pub updated_by: String,
    pub updated_at: i64,
}

/// An object that holds or shows personal data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PersonalData {
    pub element: String,
    pub path: String,
    pub kind: String,
    /// Its gravest class; a higher rank is graver.
    pub rank: u8,
    /// The id of the report or worksheet inside it that gives it this class, if its own members do not.
    pub through: Option<String>,
    /// Those that have a class, as the worker's JSON.
    pub members: String,
}

#[derive(Deserialize)]
struct Row {
    record: PersonalData,
}

impl Store {
    /// By dotted name.
    pub async fn privacy_rulings(&self, project: &str) -> Result<Vec<PrivacyRuling>> {
        self.records(cypher!("privacy/rulings"), json!({"project": project})).await
    }

    /// Replaces any ruling on the element. Classes follow when the graph is next computed.
    pub async fn rule_privacy(&self, project: &str, ruling: &PrivacyRuling) -> Result<()> {
        let parameters = json!({"project": project, "key": keys::element(project, &ruling.element), "ruling": ruling});
        let saved = self.changes(cypher!("privacy/ruling-save"), parameters).await?;
        if saved { Ok(()) } else { Err(Error::NoProject(project.into())) }
    }

    /// Whether the element had a ruling.
    pub async fn withdraw_privacy_ruling(&self, project: &str, element: &str) -> Result<bool> {
        self.changes(cypher!("privacy/ruling-delete"), json!({"key": keys::element(project, element)})).await
    }
}

impl Lease {
    /// The project's rulings, once those whose elements have other ids in this graph are moved.
    pub async fn follow_privacy_rulings(&self, graph: &Graph, mappings: &Mappings) -> Result<Vec<PrivacyRuling>> {
        let rulings = self.store().privacy_rulings(self.project()).await?;
        let anchor = |ruling: &PrivacyRuling| {
            let kind = ruling.kind.parse().unwrap_or(Kind::Column);
            Anchor { id: ruling.element.clone(), path: ruling.path.clone(), kind }
        };
        let found = graph.follow(&rulings.iter().map(anchor).collect::<Vec<_>>(), mappings);
        let (key, mut taken) = (|id: &str| keys::element(self.project(), id), HashSet::new());
        let moves = rulings.iter().zip(found).filter_map(|(ruling, found)| {
            let returned = ruling.origin.as_deref().and_then(|origin| graph.find(origin));
            let origin = returned.is_none().then(|| ruling.origin.as_ref().unwrap_or(&ruling.element));
            let Anchor { id, path, .. } = graph.anchor(returned.or(found)?);
            let set = json!({"key": key(&id), "element": id, "path": path, "origin": origin});
            (id != ruling.element && taken.insert(id)).then(|| json!({"from": key(&ruling.element), "set": set}))
        });
        let rows: Vec<Value> = moves.collect();
        if rows.is_empty() {
            return Ok(rulings);
        }
        self.run(cypher!("privacy/rulings-move"), json!({"rows": rows})).await?;
        self.store().privacy_rulings(self.project()).await
    }

    /// Makes these all that the project has, by writing the difference. Readers must be held off meanwhile.
    pub async fn record_personal_data(&self, found: &[PersonalData]) -> Result<()> {
        let stored: Vec<(i64, i64)> =
            self.store().write(cypher!("privacy/digests"), json!({"project": self.project()})).await?;
        let mut stored: HashMap<i64, i64> = stored.into_iter().collect();
        let mut changed = found.iter().filter_map(|one| {
            let PersonalData { element, path, kind, rank, through, members } = one;
            let key = keys::element(self.project(), element);
            let digest = keys::of(&[path, kind, &rank.to_string(), through.as_deref().unwrap_or_default(), members]);
            (stored.remove(&key) != Some(digest)).then(|| {
                let mut row = json!(one);
                (row["key"], row["digest"]) = (key.into(), digest.into());
                row
            })
        });
        self.run_over(cypher!("privacy/save"), &mut changed).await?;
        self.run_over(cypher!("privacy/delete"), &mut stored.into_keys().map(Value::from)).await
    }
}

impl Reader {
    /// What was found in those of these objects that hold personal data.
    pub async fn personal_data_of(&self, ids: &[&str]) -> Result<Vec<PersonalData>> {
        let keys: Vec<i64> = ids.iter().map(|id| keys::element(self.project(), id)).collect();
        self.personal_data_rows(cypher!("privacy/by-key"), json!({"keys": keys})).await
    }

    /// The objects of these kinds, or with none of any, that have at least this rank.
    pub async fn personal_data(&self, rank: u8, kinds: &[Kind], page: Page) -> Result<Vec<PersonalData>> {
        let parameters = json!({"rank": rank, "kinds": kinds, "offset": page.offset, "first": page.first});
        self.personal_data_rows(cypher!("privacy/page"), parameters).await
    }

    /// How many objects of each kind have at least this rank.
    pub async fn personal_data_counts(&self, rank: u8) -> Result<Vec<(String, u64)>> {
        self.rows(cypher!("privacy/counts"), json!({"rank": rank})).await
    }

    async fn personal_data_rows(&self, query: &str, parameters: Value) -> Result<Vec<PersonalData>> {
        Ok(self.rows::<Row>(query, parameters).await?.into_iter().map(|row| row.record).collect())
    }
}
