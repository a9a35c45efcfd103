//! Compares two versions of an estate.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lineal_model::{Edge, EdgeType, Element, Kind, Level, Location, fold};
use lineal_readers::truncation::Loss;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::affected::affected;
use crate::breakage::{Fault, faults, is_about, truncations};
use crate::code::{differ_only_in_lists, fingerprint, tokens};
use crate::recipe::{Recipe, frame, makers};
use crate::{Action, Change, Grade, Version};

/// How many changes, the gravest first, have what they affect listed.
const EXPLAINED: usize = 500;

/// A change, and the element to walk down from: of the old version if it is gone, else of the new.
type Found = (Change, u32);

struct Comparison<'a> {
    old: &'a Version<'a>,
    new: &'a Version<'a>,
    /// Each element's position in the other version.
    forward: Vec<Option<u32>>,
    backward: Vec<Option<u32>>,
}

/// What differs, the gravest first.
pub fn compare<'a>(old: &'a Version<'a>, new: &'a Version<'a>) -> Vec<Change> {
    let comparison = Comparison::pair(old, new);
    let mut faults = faults(old, new);
    let (mut found, broken) = comparison.removals(&mut faults);
    found.extend(comparison.additions(&found));
    let kept = (0..new.graph.elements.len() as u32)
        .into_par_iter()
        .filter_map(|after| Some((comparison.backward[after as usize]?, after)));
    found.par_extend(kept.clone().filter_map(|(before, after)| comparison.alteration(before, after, &broken)));
    let touched = comparison.touched(&found, &broken);
    found.par_extend(kept.filter_map(|(before, after)| comparison.rewrite(before, after, &touched)));
    comparison.add_failures(faults, &mut found);

    found.sort_by(|(one, _), (other, _)| {
        (Reverse(one.grade), &one.element).cmp(&(Reverse(other.grade), &other.element))
    });
    found.par_iter_mut().enumerate().filter(|(_, (change, _))| change.grade != Grade::Safe).for_each(
        |(position, (change, start))| {
            let version = if matches!(change.action, Action::Removed | Action::Renamed) { old } else { new };
            (change.affected, change.truncated) =
                if position < EXPLAINED { affected(version, *start) } else { (Vec::new(), true) };
        },
    );
    found.into_iter().map(|(change, _)| change).collect()
}

impl<'a> Comparison<'a> {
    /// Pairs elements by id, and those left over by their identity, which ignores folders.
    fn pair(old: &'a Version<'a>, new: &'a Version<'a>) -> Self {
        // Both are in one order, so an element is nearly always the one after the last that was found.
        let find = |next: &mut u32, element: &Element| {
            let is_next = new.graph.elements.get(*next as usize).is_some_and(|other| other.id == element.id);
            let found = if is_next { Some(*next) } else { new.graph.find(&element.id) };
            found.inspect(|found| *next = found + 1)
        };
        let mut forward: Vec<Option<u32>> = old.graph.elements.par_iter().map_with(0, find).collect();
        let mut backward: Vec<Option<u32>> = vec![None; new.graph.elements.len()];
        forward
            .iter()
            .zip(0..)
            .for_each(|(after, before)| after.iter().for_each(|&after| backward[after as usize] = Some(before)));
        let mut unpaired: FxHashMap<Cow<str>, u32> = (0..)
            .zip(&backward)
            .filter(|(_, before)| before.is_none())
            .map(|(after, _)| (new.identity(after), after))
            .collect();
        for (before, slot) in (0..).zip(&mut forward).filter(|(_, after)| after.is_none()) {
            *slot = unpaired.remove(&old.identity(before));
            slot.inspect(|&after| backward[after as usize] = Some(before));
        }
        Self { old, new, forward, backward }
    }

    fn is_lost(&self, before: u32) -> bool {
        self.old.is_defined(before)
            && self.forward[before as usize].is_none_or(|after| self.new.graph.element(after).external)
    }

    fn is_fresh(&self, after: u32) -> bool {
        self.new.is_defined(after)
            && self.backward[after as usize].is_none_or(|before| self.old.graph.element(before).external)
    }

    /// What is gone, and those of the old elements that something still uses. What goes only because its parent or
    /// its one source went, as a column of `SELECT *` does, is told with that.
    fn removals(&self, faults: &mut Vec<Fault>) -> (Vec<Found>, BTreeSet<u32>) {
        let (old, new) = (self.old, self.new);
        let cause = |index: u32| {
            let parent = old.graph.element(index).parent.filter(|&parent| self.is_lost(parent));
            let sources = Recipe::of(old, index).sources;
            let is_copy = old.graph.element(index).location.is_some_and(|at| old.text(at).ends_with('*'));
            parent.or(sources
                .first()
                .map(|source| source.1)
                .filter(|&source| is_copy && sources.len() == 1 && self.is_lost(source)))
        };
        let (mut changes, mut broken) = (BTreeMap::new(), BTreeSet::new());
        let mut claimed = vec![false; faults.len()];
        for index in (0..old.graph.elements.len() as u32).filter(|&index| self.is_lost(index)) {
            let root = std::iter::successors(Some(index), |&at| cause(at)).take(1_000).last().unwrap_or(index);
            let change: &mut Change =
                changes.entry(root).or_insert_with(|| Change::new(Grade::Safe, Action::Removed, old.subject(root)));
            let before = change.broken.len();
            for (fault, claimed) in faults.iter().zip(&mut claimed).filter(|(fault, _)| is_about(fault, old, index)) {
                change.broken.push(new.subject_at(fault.holder, Some(fault.location)));
                *claimed = true;
            }
            // An object that is gone but still named has become external.
            if let Some(after) = self.forward[index as usize].filter(|_| old.kind(index).level() == Level::Object) {
                for edge in new.outgoing(after).chain(new.graph.incoming(after)) {
                    let user = edge.via.and_then(|via| new.graph.ancestry(via).find(|&at| !new.is_passing(at)));
                    change.broken.extend(user.map(|user| new.subject_at(user, edge.location)));
                }
            }
            if change.broken.len() > before {
                change.grade = Grade::Breaks;
                broken.extend([index, root].into_iter().chain(old.inside(index)));
            }
        }
        let mut claimed = claimed.into_iter();
        faults.retain(|_| claimed.next() == Some(false));
        let finish = |(index, mut change): (u32, Change)| {
            change.broken.sort();
            change.broken.dedup_by(|one, other| one.id == other.id);
            if let Some(successor) = self.successor(index) {
                change.action = Action::Renamed;
                change.notes.push(format!("It is now {}.", new.graph.path(successor)));
            }
            (change, index)
        };
        (changes.into_iter().map(finish).collect(), broken)
    }

    /// The new member that stands where a lost one stood, with its type and its sources.
    fn successor(&self, before: u32) -> Option<u32> {
        let element = self.old.graph.element(before);
        let parent = self.forward[element.parent? as usize].filter(|_| element.ordinal.is_some())?;
        self.new.inside(parent).find(|&after| {
            let other = self.new.graph.element(after);
            let alike = (other.parent, other.kind, other.ordinal, &other.data_type)
                == (Some(parent), element.kind, element.ordinal, &element.data_type);
            let sources = || {
                Recipe::of(self.old, before)
                    .sources
                    .iter()
                    .map(|&(kind, source)| Some((kind, self.forward[source as usize]?)))
                    .collect::<Option<BTreeSet<_>>>()
            };
            let is_stored = self.new.kind(parent) == Kind::Table;
            alike && self.is_fresh(after) && (is_stored || sources() == Some(Recipe::of(self.new, after).sources))
        })
    }

    fn additions(&self, removals: &[Found]) -> Vec<Found> {
        let renamed: BTreeSet<u32> = removals
            .iter()
            .filter(|(change, _)| change.action == Action::Renamed)
            .filter_map(|&(_, index)| self.successor(index))
            .collect();
        let is_outermost = |&after: &u32| {
            self.is_fresh(after)
                && !renamed.contains(&after)
                && self.new.graph.element(after).parent.is_none_or(|parent| !self.is_fresh(parent))
        };
        let addition = |after: u32| {
            let mut change = Change::new(Grade::Safe, Action::Added, self.new.subject(after));
            change.edges_added = Recipe::of(self.new, after)
                .sources
                .iter()
                .map(|&(kind, source)| (kind.name().into(), self.new.graph.path(source)))
                .collect();
            (change, after)
        };
        (0..self.new.graph.elements.len() as u32).filter(is_outermost).map(addition).collect()
    }

    /// Whether an element is made straight from the same sources, by code that is the same to the letter. That holds
    /// for nearly all, and is far quicker to see than that their recipes are equal.
    fn is_plainly_same(&self, before: u32, after: u32) -> bool {
        let (old, new) = (self.old, self.new);
        let code = |version: &Version<'a>, at: Option<Location>| at.map(|at| (version.text(at), version.file(at)));
        let is_same = |(was, is): (&Edge, &Edge)| {
            !(old.is_passing(was.from) || new.is_passing(is.from))
                && (self.forward[was.from as usize], was.kind, was.role) == (Some(is.from), is.kind, is.role)
                && code(old, was.location) == code(new, is.location)
        };
        let (was, is) = (old.graph.element(before), new.graph.element(after));
        let (old_edges, new_edges) = (old.graph.incoming(before), new.graph.incoming(after));
        (&was.data_type, &was.details, was.location.is_some(), old_edges.len())
            == (&is.data_type, &is.details, is.location.is_some(), new_edges.len())
            && old_edges.iter().zip(new_edges).all(is_same)
    }

    /// A difference in the type, the sources or the expressions of an element that both versions have.
    fn alteration(&self, before: u32, after: u32, broken: &BTreeSet<u32>) -> Option<Found> {
        let (old, new) = (self.old, self.new);
        if new.is_passing(after) || self.is_lost(before) || self.is_plainly_same(before, after) {
            return None;
        }
        let (was, is) = (Recipe::of(old, before), Recipe::of(new, after));
        let (old_type, new_type) = (&old.graph.element(before).data_type, &new.graph.element(after).data_type);
        let spelling = |own: &Option<lineal_model::Str>| own.as_ref().map(|own| fold(own).replace([' ', '[', ']'], ""));
        let is_stored = new.graph.element(after).parent.is_some_and(|parent| new.kind(parent) == Kind::Table);
        let retyped = is_stored
            && old_type != new_type
            && spelling(old_type).zip(spelling(new_type)).is_some_and(|(was, is)| was != is);
        let lacking = |own: &Recipe, other: &Recipe, pairs: &[Option<u32>]| -> Vec<(EdgeType, u32)> {
            own.sources
                .iter()
                .copied()
                .filter(|&(kind, source)| {
                    pairs[source as usize].is_none_or(|twin| !other.sources.contains(&(kind, twin)))
                })
                .collect()
        };
        let (removed, added) = (lacking(&was, &is, &self.forward), lacking(&is, &was, &self.backward));
        let (old_code, new_code) = (was.expression_not_in(&is), is.expression_not_in(&was));
        // What a broken source does to its users is told with that source.
        let is_knock_on = added.is_empty()
            && new_code.is_none()
            && !removed.is_empty()
            && removed.iter().all(|(_, source)| broken.contains(source));
        let is_same = removed.is_empty() && added.is_empty() && old_code.is_none() && new_code.is_none();
        if !retyped && (is_same || is_knock_on) {
            return None;
        }

        let mut change = Change::new(Grade::Safe, Action::Changed, new.subject_at(after, new_code));
        let moves_data = added.iter().any(|(kind, _)| kind.is_flow())
            || removed.iter().any(|(kind, _)| kind.is_flow() || *kind == EdgeType::Runs);
        if moves_data || old_code.is_some() || new_code.is_some() {
            change.grade = Grade::ChangesValues;
        }
        change.notes.extend(old_code.map(|at| format!("Was: {}", excerpt(old, before, at))));
        change.notes.extend(new_code.map(|at| format!("Now: {}", excerpt(new, after, at))));
        let name = |version: &Version, edges: Vec<(EdgeType, u32)>| {
            edges.into_iter().map(|(kind, source)| (kind.name().to_owned(), version.graph.path(source))).collect()
        };
        (change.edges_removed, change.edges_added) = (name(old, removed), name(new, added));
        if let (true, Some(old_type), Some(new_type)) = (retyped, old_type, new_type) {
            change.notes.push(format!("Its type was {old_type} and is {new_type}."));
        }
        Some((change, after))
    }

    /// The elements of the new version whose code a finer change accounts for: what holds each changed element, and
    /// what makes its edges.
    fn touched(&self, found: &[Found], broken: &BTreeSet<u32>) -> BTreeMap<u32, bool> {
        let mut touched = BTreeMap::new();
        for (change, index) in found {
            let is_old = matches!(change.action, Action::Removed | Action::Renamed);
            let version = if is_old { self.old } else { self.new };
            let users = version.outgoing(*index).filter(|_| broken.contains(index) && is_old).map(|edge| edge.to);
            let holders = users
                .chain([*index])
                .chain(Recipe::of(version, *index).makers)
                .flat_map(|at| version.graph.ancestry(at));
            for holder in holders.filter_map(|at| if is_old { self.forward[at as usize] } else { Some(at) }) {
                *touched.entry(holder).or_default() |= !is_old && holder == *index;
            }
        }
        touched
    }

    /// A difference in code that no edge shows: in a constant, a subquery or a branch.
    fn rewrite(&self, before: u32, after: u32, touched: &BTreeMap<u32, bool>) -> Option<Found> {
        let (old, new, kind) = (self.old, self.new, self.new.kind(after));
        if kind.level() != Level::Object
            || self.is_lost(before)
            || self.is_fresh(after)
            || touched.get(&after) == Some(&true)
        {
            return None;
        }
        let (location, note) = if matches!(kind, Kind::Procedure | Kind::Function | Kind::Trigger) {
            let (was, is) = (old.graph.element(before).location?, new.graph.element(after).location?);
            let differs = old.text(was) != new.text(is)
                && fingerprint(old.text(was), old.file(was)) != fingerprint(new.text(is), new.file(is));
            // A rewritten statement is told with the table that it fills.
            let filled =
                new.inside(after).flat_map(|maker| new.made_by(maker)).filter(|edge| edge.kind == EdgeType::Feeds);
            let mut pairs = filled.filter_map(|edge| Some((self.backward[edge.to as usize]?, edge.to)));
            (
                Some(is).filter(|_| {
                    differs
                        && !touched.contains_key(&after)
                        && !pairs.any(|(was, is)| self.reframed(was, is, touched).is_some())
                }),
                "Its code differs.",
            )
        } else {
            (self.reframed(before, after, touched), "The code that fills it differs.")
        };
        let mut change = Change::new(Grade::ChangesValues, Action::Changed, new.subject_at(after, Some(location?)));
        change.notes.push(note.into());
        Some((change, after))
    }

    fn reframed(&self, before: u32, after: u32, touched: &BTreeMap<u32, bool>) -> Option<Location> {
        // Most objects are filled by code that is the same to the letter.
        let code = |version: &Version<'a>, index: u32| -> Vec<&'a str> {
            let places = makers(version, index).into_iter().filter_map(|maker| version.graph.element(maker).location);
            places.map(|at| version.text(at)).chain(version.graph.element(index).detail("query")).collect()
        };
        if code(self.old, before) == code(self.new, after) {
            return None;
        }
        let ((mut was, _), (mut is, location)) = (frame(self.old, before), frame(self.new, after));
        // The names of columns that came, went or were renamed are told with those columns.
        let lost = self.old.inside(before).filter(|&at| self.is_lost(at)).map(|at| &self.old.graph.element(at).name);
        let fresh = self.new.inside(after).filter(|&at| self.is_fresh(at)).map(|at| &self.new.graph.element(at).name);
        let names: Vec<u64> = lost.chain(fresh).flat_map(|name| tokens(name, "")).collect();
        [&mut was, &mut is].into_iter().for_each(|frame| frame.retain(|token| !names.contains(token)));
        location.filter(|_| was != is && !(touched.contains_key(&after) && differ_only_in_lists(&was, &is)))
    }

    /// New truncations, and faults that no removal explains. Each joins the change of its element, or is one of its own.
    fn add_failures(&self, faults: Vec<Fault>, found: &mut Vec<Found>) {
        let new = self.new;
        let kept =
            found.iter().zip(0..).filter(|((change, _), _)| matches!(change.action, Action::Added | Action::Changed));
        let mut positions: FxHashMap<u32, usize> = kept.map(|((_, index), position)| (*index, position)).collect();
        let mut fail = |suspects: &[u32], user: u32, location: Option<Location>, note: String| {
            let index = suspects.iter().copied().find(|suspect| positions.contains_key(suspect)).unwrap_or(suspects[0]);
            let position = *positions.entry(index).or_insert_with(|| {
                found.push((Change::new(Grade::Breaks, Action::Changed, new.subject_at(index, location)), index));
                found.len() - 1
            });
            let change = &mut found[position].0;
            change.grade = Grade::Breaks;
            change.notes.extend((!change.notes.contains(&note)).then_some(note));
            change.broken.push(new.subject_at(user, location));
        };
        for Fault { finding, holder, location } in faults {
            fail(&[holder], holder, Some(location), finding.message.clone());
        }
        let losses = truncations(new);
        let known: FxHashMap<_, _> = if losses.is_empty() { Vec::new() } else { truncations(self.old) }
            .iter()
            .map(|loss| (self.forward[loss.edge.to as usize], (loss.arriving.limit, loss.room.limit)))
            .collect();
        for Loss { edge, arriving, room } in losses {
            if known
                .get(&Some(edge.to))
                .is_none_or(|was| arriving.limit.overflows(was.0) || was.1.overflows(room.limit))
            {
                let [source, target] =
                    [arriving, room].map(|end| format!("{} ({})", new.graph.path(end.element), end.spelling));
                let user =
                    new.graph.ancestry(edge.via.unwrap_or(edge.to)).find(|&at| !new.is_passing(at)).unwrap_or(edge.to);
                fail(
                    &[edge.to, arriving.element],
                    user,
                    edge.location,
                    format!("Truncation: {source} does not fit in {target}."),
                );
            }
        }
    }
}

/// The expression at a place on one line, cut short if it is long.
fn excerpt(version: &Version, index: u32, location: Location) -> String {
    let element = version.graph.element(index);
    let code =
        element.detail("expression").filter(|_| element.location == Some(location)).unwrap_or(version.text(location));
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > 200 { format!("{}…", &line[..line.floor_char_boundary(200)]) } else { line }
}
