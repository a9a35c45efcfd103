//! Folds posted events into one document for each job.

use lineal_model::{Place, Snippet};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::event::Recorded;
use super::runs::{Standing, by_standing};
use crate::json::Json;

/// The facets that are kept. Others can hold code, environment variables and samples of data.
const FACETS: &[&str] = &["schema", "symlinks", "columnLineage", "documentation", "sql", "parent"];
/// How many runs that began after the one that counts are kept, in case they complete.
const OPEN_RUNS: usize = 4;
/// How many different events of one run are kept.
const EVENTS: usize = 50;

const SEPARATORS: &AsciiSet = &CONTROLS.add(b'/').add(b'\\').add(b'%');

/// A posted event, cut down to what lineage needs.
#[derive(Clone, Debug)]
pub struct Event {
    path: String,
    standing: Standing,
    json: Value,
}

/// Takes out of an event, run, job or dataset all that is not read.
fn trim(value: &mut Value) {
    let Some(object) = value.as_object_mut() else { return };
    object.retain(|name, _| !matches!(name.as_str(), "producer" | "schemaURL" | "inputFacets" | "outputFacets"));
    if let Some(facets) = object.get_mut("facets").and_then(Value::as_object_mut) {
        facets.retain(|name, _| FACETS.contains(&name.as_str()));
        facets
            .values_mut()
            .filter_map(Value::as_object_mut)
            .for_each(|facet| facet.retain(|name, _| !name.starts_with('_')));
    }
    for (name, inner) in object {
        match (name.as_str(), inner) {
            ("inputs" | "outputs", Value::Array(datasets)) => datasets.iter_mut().for_each(trim),
            ("run" | "job" | "dataset", inner) => trim(inner),
            _ => {}
        }
    }
}

impl Event {
    /// The error is a sentence for the sender.
    pub fn parse(json: &str) -> Result<Event, String> {
        Self::new(serde_json::from_str(json).map_err(|error| format!("The event is not valid JSON: {error}."))?)
    }

    fn new(mut json: Value) -> Result<Event, String> {
        trim(&mut json);
        let text = Snippet::computed(json.to_string(), Place::default());
        let recorded = Json::parse(&text).ok().and_then(|parsed| Recorded::read(parsed.root()));
        let Recorded { subject: (namespace, name, is_job), standing, .. } = recorded
            .ok_or("An event needs an eventTime in ISO 8601, and a job or a dataset with a namespace and a name.")?;
        let [namespace, name] = [&namespace, &name].map(|part| utf8_percent_encode(part, SEPARATORS));
        Ok(Event {
            path: format!("{}/{namespace}/{name}.json", if is_job { "jobs" } else { "datasets" }),
            standing,
            json,
        })
    }

    /// The path of the document that it belongs in.
    pub fn path(&self) -> String {
        self.path.clone()
    }

    fn says_the_same(&self, other: &Event) -> bool {
        ["job", "run", "inputs", "outputs", "dataset"].iter().all(|part| self.json.get(part) == other.json.get(part))
    }
}

/// The text of a job's document once these events are added to it. It holds the run that counts and those that may
/// yet replace it. Adding an event twice changes nothing.
pub fn fold(previous: Option<&str>, mut events: Vec<Event>) -> String {
    let kept: Vec<Value> = previous.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    events.extend(kept.into_iter().filter_map(|json| Event::new(json).ok()));
    let mut runs = by_standing(events, |event| &event.standing);
    let counted = runs.first().map(|run| run[0].standing.time);
    runs.retain(|run| Some(run[0].standing.time) >= counted);
    let mut folded: Vec<&Event> = Vec::new();
    for run in runs.iter().take(1 + OPEN_RUNS) {
        let start = folded.len();
        for event in run {
            let repeats =
                |later: &&Event| later.says_the_same(event) && later.standing.is_final >= event.standing.is_final;
            if folded.len() - start < EVENTS && !folded[start..].iter().any(repeats) {
                folded.push(event);
            }
        }
    }
    format!("{:#}\n", Value::Array(folded.into_iter().map(|event| event.json.clone()).collect()))
}
