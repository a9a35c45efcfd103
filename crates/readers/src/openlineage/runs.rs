//! Which of a job's runs counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use lineal_model::Str;

/// What an event says of its run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub time: Timestamp,
    /// Whether nothing more is to come: the run has completed, or the event is of no run.
    pub is_final: bool,
    pub has_columns: bool,
    pub has_datasets: bool,
    pub run: Str,
}

/// Events grouped by run, each run's latest first. The run that counts comes first: the latest one with lineage
/// that has completed or has stated its columns. So a run that has only started, or that failed early, does not
/// erase what the last one said. The other runs follow, the latest first.
pub fn by_standing<T>(events: Vec<T>, standing: impl Fn(&T) -> &Standing) -> Vec<Vec<T>> {
    let mut runs: BTreeMap<Str, Vec<T>> = BTreeMap::new();
    events.into_iter().for_each(|event| runs.entry(standing(&event).run.clone()).or_default().push(event));
    let mut runs: Vec<Vec<T>> = runs.into_values().collect();
    runs.iter_mut().for_each(|run| run.sort_by(|one, other| standing(other).cmp(standing(one))));
    runs.sort_by_key(|run| Reverse(standing(&run[0]).time));
    let any = |run: &[T], holds: fn(&Standing) -> bool| run.iter().any(|event| holds(standing(event)));
    let has_datasets = |run: &Vec<T>| any(run, |event| event.has_datasets);
    let is_settled = |run: &Vec<T>| has_datasets(run) && any(run, |event| event.is_final || event.has_columns);
    if let Some(best) = runs.iter().position(is_settled).or_else(|| runs.iter().position(has_datasets)) {
        runs[..=best].rotate_right(1);
    }
    runs
}
