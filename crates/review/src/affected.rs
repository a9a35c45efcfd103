//! What lies downstream of a change.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use lineal_model::{EdgeType, Kind, Level};
use rustc_hash::FxHashMap;

use crate::{Affected, Version};

/// The most that is listed under one change.
const LIMIT: usize = 200;
/// The most elements that are walked for one change.
const STEPS: usize = 50_000;

/// The kinds that are listed, in the order of the list.
const LISTED: &[Kind] = {
    use Kind::*;
    &[
        Procedure,
        Function,
        Trigger,
        Script,
        Program,
        StoredProcess,
        Package,
        Job,
        Report,
        Dashboard,
        Exposure,
        Page,
        Section,
        Worksheet,
        Measure,
        Kpi,
        View,
    ]
};

/// What `start` reaches, and whether that is cut short. A process is listed when it moves the data or runs one that does.
pub fn affected(version: &Version, start: u32) -> (Vec<Affected>, bool) {
    let graph = version.graph;
    // Each element with the one before it on the way, whether only its rows depend on the change, and how far it is.
    let mut reached: FxHashMap<u32, (Option<u32>, bool, u32)> = FxHashMap::default();
    let mut order: Vec<u32> = Vec::new();
    // Values are followed to their end before rows are, so that an element which has both is not taken for rows only.
    let mut queues: [VecDeque<(u32, Option<u32>)>; 2] = Default::default();
    let own = || std::iter::once(start).chain(version.inside(start));
    queues[0].extend(own().map(|index| (index, None)));
    if version.kind(start).is_process() {
        let callers = graph
            .incoming(start)
            .iter()
            .filter(|edge| edge.kind == EdgeType::Runs && version.kind(start) == Kind::Function);
        let makers = own().chain(callers.map(|edge| edge.via.unwrap_or(edge.from)));
        queues[0].extend(
            makers
                .flat_map(|maker| version.made_by(maker))
                .filter(|edge| edge.kind == EdgeType::Derives)
                .map(|edge| (edge.to, Some(start))),
        );
    }
    let mut processes: Vec<(u32, u32)> = vec![(start, start)];
    while let Some(rows_only) = queues.iter().position(|queue| !queue.is_empty()).filter(|_| order.len() < STEPS) {
        let Some((index, before)) = queues[rows_only].pop_front() else { break };
        let steps = before.and_then(|before| reached.get(&before)).map_or(0, |step| step.2 + 1);
        let Entry::Vacant(entry) = reached.entry(index) else { continue };
        entry.insert((before, rows_only == 1, steps));
        order.push(index);
        if rows_only == 1 && version.kind(index).level() != Level::Member {
            queues[1].extend(version.inside(index).map(|inner| (inner, Some(index))));
        }
        for edge in version.outgoing(index).filter(|edge| edge.kind.is_flow() || edge.kind == EdgeType::EquivalentTo) {
            queues[rows_only.max(usize::from(matches!(edge.kind, EdgeType::Influences | EdgeType::Feeds)))]
                .push_back((edge.to, Some(index)));
            processes.extend(edge.via.map(|via| (via, edge.to)));
        }
    }

    // Each listed element, with the first reached one that makes it so.
    let mut listed: FxHashMap<u32, u32> = FxHashMap::default();
    let mut pending: VecDeque<(u32, u32)> = order.iter().map(|&index| (index, index)).chain(processes).collect();
    pending.make_contiguous().sort_by_key(|(_, cause)| reached.get(cause).is_none_or(|step| step.1));
    while let Some((index, cause)) = pending.pop_front() {
        for holder in
            graph.ancestry(index).filter(|&at| LISTED.contains(&version.kind(at)) && reached.contains_key(&cause))
        {
            if let Entry::Vacant(entry) = listed.entry(holder) {
                entry.insert(cause);
                let callers = graph.incoming(holder).iter().filter(|edge| edge.kind == EdgeType::Runs);
                callers.for_each(|edge| pending.push_front((edge.from, cause)));
            }
        }
    }
    listed.remove(&start);
    let mut listed: Vec<(u32, u32)> = listed.into_iter().collect();
    // The nearest come first, since only the start of a long list is shown.
    listed.sort_by_cached_key(|&(index, cause)| {
        (reached[&cause].1, reached[&cause].2, LISTED.iter().position(|&kind| kind == version.kind(index)), index)
    });
    let truncated = listed.len() > LIMIT || order.len() >= STEPS;
    let describe = |(index, cause): (u32, u32)| {
        let way = std::iter::successors(Some(cause), |at| reached[at].0).filter(|&at| !version.is_passing(at));
        let mut through: Vec<String> = way.map(|at| graph.path(at)).collect();
        through.reverse();
        Affected { element: version.subject(index), rows_only: reached[&cause].1, through }
    };
    (listed.into_iter().take(LIMIT).map(describe).collect(), truncated)
}
