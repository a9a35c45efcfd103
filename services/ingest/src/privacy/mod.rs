//! Works out privacy classes whenever a graph is computed, and keeps stored profiles in step with them.
//!
//! Every way in which a column can become private, be it a ruling, an edge or a profile upstream, computes a graph and
//! so passes here. Profiles are written only from here, so none is stored before its classes are known.

mod spread;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use lineal_discovery::{Class, ColumnProfile, Privacy, Profile, SemanticType};
use lineal_model::{Graph, Mappings};
use lineal_readers::crawl::Assets;
use lineal_store::privacy::{PersonalData, PrivacyRuling};
use lineal_store::profiles::{ProfileHead, ProfileUpdate, StoredProfile};
use lineal_store::write::Lease;
use serde::{Deserialize, Serialize};
use serde_json::{from_value, json};

pub use self::spread::{Basis, Classified, REPORT_KINDS};
use self::spread::{Classes, Known};
use crate::Result;
use crate::agents::Analysed;
use crate::schedule::now;
use crate::update::Change;

/// A column of a stored profile, as [`ProfileHead::columns`] lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProfiledColumn {
    pub name: String,
    /// What follows its table's id in its own.
    pub step: Option<String>,
    /// What the classifier found. `None` if the column had no value to go by.
    found: Option<(Privacy, Option<SemanticType>)>,
    /// Its values are not stored.
    withheld: bool,
    /// A steward has overruled the classifier, so its values may be kept.
    pub(crate) cleared: bool,
}

impl ProfiledColumn {
    pub fn all_of(head: &ProfileHead) -> Result<Vec<Self>> {
        Ok(serde_json::from_str(&head.columns)?)
    }

    fn new(column: &ColumnProfile) -> Self {
        let found = (column.count > 0).then_some((column.privacy, column.semantic_type));
        Self { name: column.name.clone(), found, withheld: column.withheld, ..Self::default() }
    }

    fn seems_private(&self) -> bool {
        self.found.is_some_and(|(privacy, _)| privacy.hides_values())
    }
}

/// What a steward says that a column holds.
pub fn ruled_class(ruling: &PrivacyRuling) -> Result<Class> {
    Ok(Class { privacy: from_value(json!(ruling.privacy))?, semantic_type: from_value(json!(ruling.semantic_type))? })
}

/// A profile, stored or new, while its classes are worked out.
struct Entry {
    head: ProfileHead,
    columns: Vec<ProfiledColumn>,
    new: Option<Profile>,
    /// The elements of each column.
    places: Vec<Vec<u32>>,
    /// Its agent found the asset at its last run.
    present: bool,
}

enum Step {
    Write(ProfileUpdate),
    /// Takes these columns' values out of the stored profile, or with `None` all.
    Scrub(ProfileHead, Option<HashSet<String>>),
}

impl Entry {
    fn stored(head: ProfileHead) -> Result<Self> {
        Ok(Self { columns: ProfiledColumn::all_of(&head)?, head, new: None, places: Vec::new(), present: false })
    }

    fn new(Analysed { asset, scan, stamp, profile }: Analysed) -> Self {
        let (head, columns) = (ProfileHead { asset, scan, stamp, ..Default::default() }, &profile.columns);
        let columns = columns.iter().map(ProfiledColumn::new).collect();
        Self { head, columns, new: Some(profile), places: Vec::new(), present: false }
    }

    /// What was found in data that has gone still holds for code that reads it, so such a profile goes by its ids.
    fn locate(&mut self, graph: &Graph, assets: &Assets) {
        let tables = assets.find(&self.head.asset);
        self.present = !tables.is_empty();
        let places = self.columns.iter().map(|column| match tables {
            [] => column.step.iter().filter_map(|step| graph.find(&format!("{}{step}", self.head.element))).collect(),
            _ => tables.iter().filter_map(|&table| assets.column(table, &column.name)).collect(),
        });
        self.places = places.collect();
    }

    fn settle(self, graph: &Graph, assets: &Assets, classes: &Classes) -> Result<Option<Step>> {
        let Self { head: before, mut columns, new, places, present } = self;
        if !present {
            return Ok(before.has_values.then(|| Step::Scrub(ProfileHead { stamp: None, ..before }, None)));
        }
        let table = assets.find(&before.asset)[0];
        let mut head =
            ProfileHead { element: graph.element(table).id.to_string(), path: graph.path(table), ..before.clone() };
        let mut leaving = HashSet::new();
        for (column, places) in columns.iter_mut().zip(&places) {
            let class = places.iter().map(|&at| classes.of(at)).max();
            let is_private = class.map_or(column.seems_private(), Privacy::hides_values);
            match (is_private, column.withheld) {
                (true, false) => drop(leaving.insert(column.name.clone())),
                // Only profiling again can bring its values back.
                (false, true) => head.stamp = None,
                _ => {}
            }
            column.withheld |= is_private;
            column.cleared = column.seems_private() && !is_private;
            column.step =
                places.iter().find_map(|&at| graph.element(at).id.strip_prefix(&head.element)).map(Into::into);
        }
        head.columns = serde_json::to_string(&columns)?;
        Ok(match new {
            Some(profile) => Some(Step::Write(whole(head, profile, Some(&leaving), now())?)),
            None if !leaving.is_empty() => Some(Step::Scrub(head, Some(leaving))),
            None => (head != before).then_some(Step::Write(ProfileUpdate::Head(head))),
        })
    }
}

/// The profile as it is stored: without the values of these columns, or with `None` of any.
fn whole(
    head: ProfileHead,
    mut profile: Profile,
    private: Option<&HashSet<String>>,
    profiled_at: i64,
) -> Result<ProfileUpdate> {
    let mut values = None;
    if let Some(private) = private {
        profile.withhold(|column| private.contains(&column.name));
        values = Some(serde_json::to_string(&profile)?);
    }
    profile.withhold(|_| true);
    Ok(ProfileUpdate::Whole(StoredProfile { head, figures: serde_json::to_string(&profile)?, values, profiled_at }))
}

fn assess(graph: &Graph, mut entries: Vec<Entry>, rulings: &[PrivacyRuling]) -> Result<(Vec<PersonalData>, Vec<Step>)> {
    let mut known = Known::default();
    let assets = (!entries.is_empty()).then(|| Assets::of(graph));
    for (entry, assets) in entries.iter_mut().zip(assets.iter().cycle()) {
        entry.locate(graph, assets);
        let found =
            entry.columns.iter().zip(&entry.places).filter_map(|(column, places)| Some((column.found?, places)));
        for ((privacy, semantic_type), places) in found {
            for &at in places {
                if known.judged.get(&at).is_none_or(|(other, _)| other.privacy < privacy) {
                    known.judged.insert(at, (Class { semantic_type, privacy }, Basis::Values));
                }
            }
        }
    }
    for ruling in rulings {
        let Some(at) = graph.find(&ruling.element) else { continue };
        known.judged.insert(at, (ruled_class(ruling)?, Basis::Steward));
        known.anonymous.extend(ruling.anonymous.then_some(at));
    }
    let classes = Classes::new(graph, &known);
    let settled = entries.into_iter().zip(assets.iter().cycle()).map(|(it, assets)| it.settle(graph, assets, &classes));
    Ok((classes.by_object(graph), settled.filter_map(Result::transpose).collect::<Result<_>>()?))
}

/// Stores the change's profiles and deletes the values that this graph makes private. It is called before the graph is
/// written, and gives what is to be recorded with it.
pub(crate) async fn protect(
    lease: &Lease,
    graph: Arc<Graph>,
    mappings: &Mappings,
    change: &mut Change,
) -> Result<Vec<PersonalData>> {
    let (store, project) = (lease.store(), lease.project());
    let is_removed = |head: &ProfileHead| {
        change.removal.as_ref().is_some_and(|removal| removal.scan.as_ref().is_none_or(|scan| *scan == head.scan))
    };
    let (removed, heads): (Vec<_>, Vec<_>) = store.profile_heads(project).await?.into_iter().partition(is_removed);
    lease.delete_profiles(&removed.into_iter().map(|head| head.asset).collect::<Vec<_>>()).await?;
    let rulings = lease.follow_privacy_rulings(&graph, mappings).await?;

    let analysed = std::mem::take(&mut change.analysed);
    let work = move || {
        let entries = heads.into_iter().map(Entry::stored).chain(analysed.into_iter().map(|new| Ok(Entry::new(new))));
        let latest = entries.map(|entry| entry.map(|entry| (entry.head.asset.clone(), entry)));
        assess(&graph, latest.collect::<Result<BTreeMap<_, _>>>()?.into_values().collect(), &rulings)
    };
    let (found, steps) = tokio::task::spawn_blocking(work).await??;

    let (mut scrubbed, mut written) = (Vec::new(), Vec::new());
    for step in steps {
        match step {
            Step::Write(update) => written.push(update),
            Step::Scrub(head, private) => {
                let Some(stored) = store.profile(project, &head.asset, &head.element, true).await? else { continue };
                let profile = serde_json::from_str(stored.values.as_ref().unwrap_or(&stored.figures))?;
                scrubbed.push(whole(head, profile, private.as_ref(), stored.profiled_at)?);
            }
        }
    }
    // Values go before the profile that makes them private arrives, in case this worker dies in between.
    scrubbed.append(&mut written);
    lease.save_profiles(scrubbed).await?;
    Ok(found)
}
