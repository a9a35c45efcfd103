//! Joins fragments into one graph.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fragment::{Choice, Pass};
use crate::key::id_step;
use crate::{
    Code, Diagnostic, Document, DocumentId, Draft, Edge, EdgeType, Element, Finding, Fragment, Graph, Key, Level,
    Lines, Link, Location, Origin, Place, Str,
};

const DANGLING: Code = Code::warning("internal", "This is a fault in lineal. Please report it with the file.");

impl Graph {
    /// The graph that the fragments state together. `documents` are the ones that their places lie in.
    pub fn link(documents: &[Document], fragments: Vec<Fragment>) -> Graph {
        let mut all = Fragment::default();
        all.elements.reserve(fragments.iter().map(|fragment| fragment.elements.len()).sum());
        all.links.reserve(fragments.iter().map(|fragment| fragment.links.len()).sum());
        fragments.into_iter().for_each(|fragment| all.absorb(fragment));
        trace_unlisted_columns(&mut all);
        make_choices(&mut all);

        let locator = Locator::new(documents);
        let (elements, positions) = lay_out(all.elements.into_values().collect(), &locator);
        let (mut edges, dangling): (Vec<Edge>, Vec<Link>) =
            all.links.par_iter().partition_map(|link| match edge(link, &positions, &locator) {
                Some(edge) => rayon::iter::Either::Left(edge),
                None => rayon::iter::Either::Right(*link),
            });
        drop(all.links);
        let mirrored = edges.iter().filter(|edge| edge.kind == EdgeType::EquivalentTo);
        edges.extend(mirrored.map(|edge| Edge { from: edge.to, to: edge.from, ..*edge }).collect::<Vec<_>>());
        edges.retain(|edge| edge.from != edge.to || edge.kind == EdgeType::Derives);
        edges.par_sort_unstable();
        edges.dedup_by(|later, kept| {
            let same = (later.to, later.from, later.kind, later.via) == (kept.to, kept.from, kept.kind, kept.via);
            if same && later.kind == EdgeType::Derives && later.inferred == kept.inferred && later.role > kept.role {
                *kept = *later;
            }
            same
        });

        all.diagnostics.extend(dangling.iter().map(|link| {
            let message = format!("A {} edge was dropped because one of its ends is unknown.", link.kind.name());
            DANGLING.at(link.evidence.place.unwrap_or_default(), message)
        }));
        let id = |key: Key| positions.get(&key).map(|&index| elements[index as usize].id.to_string());
        let mut diagnostics: Vec<Finding> = all.diagnostics.into_iter().map(|one| locator.finding(one, id)).collect();
        diagnostics.sort_unstable();
        diagnostics.dedup_by(|a, b| (&a.file, a.line, &a.message, &a.scan) == (&b.file, b.line, &b.message, &b.scan));

        Graph {
            documents: locator.documents.iter().map(|&(one, _)| Origin::from(one)).collect(),
            elements,
            edges,
            diagnostics,
            corrections: Vec::new(),
        }
    }
}

fn edge(link: &Link, positions: &FxHashMap<Key, u32>, locator: &Locator) -> Option<Edge> {
    Some(Edge {
        to: *positions.get(&link.to)?,
        from: *positions.get(&link.from)?,
        kind: link.kind,
        via: link.evidence.via.and_then(|via| positions.get(&via).copied()),
        inferred: link.evidence.inferred,
        role: link.role,
        location: link.evidence.place.and_then(|place| locator.locate(place)),
        manual: false,
    })
}

/// Follows each member that is only mentioned back through the `*`s that fill its parent.
fn trace_unlisted_columns(all: &mut Fragment) {
    let mut passes: FxHashMap<Key, Vec<Pass>> = FxHashMap::default();
    for pass in std::mem::take(&mut all.passes) {
        passes.entry(pass.target).or_default().push(pass);
    }
    let unlisted = |draft: &Draft| !draft.defined && draft.kind.level() == Level::Member;
    let wanted = all.elements.values().filter(|draft| unlisted(draft) && passes.contains_key(&draft.parent));
    let mut pending: Vec<(Str, Key)> = wanted.map(|draft| (draft.name.clone(), draft.key)).collect();
    // The first spelling of a name is the one that is kept, so the order must not depend on the hash table's.
    pending.sort_unstable();
    let mut traced = FxHashSet::default();
    while let Some((name, key)) = pending.pop() {
        let Some(draft) = all.elements.get(&key).filter(|draft| unlisted(draft) && traced.insert(key)) else {
            continue;
        };
        for pass in passes.get(&draft.parent).into_iter().flatten().filter(|pass| pass.open.admits(&name)) {
            for source in pass.open.sources(&name, all) {
                all.derives(source, key, pass.evidence);
                pending.push((name.clone(), source.key));
            }
        }
    }
}

/// Moves the edges that start at a choice to the members that it stands for.
fn make_choices(all: &mut Fragment) {
    let mut chosen: FxHashMap<Key, Vec<Key>> = FxHashMap::default();
    for Choice { key, mut sides, diagnostic } in std::mem::take(&mut all.choices) {
        sides.iter_mut().for_each(|side| side.retain(|member| all.elements.contains_key(member)));
        sides.retain(|side| !side.is_empty());
        sides.dedup();
        if sides.len() != 1 {
            sides.clear();
            all.report(diagnostic);
        }
        chosen.insert(key, sides.concat());
    }
    let open: Vec<Link> = all.links.extract_if(.., |link| chosen.contains_key(&link.from)).collect();
    for link in open {
        all.links.extend(chosen[&link.from].iter().map(|&from| Link { from, ..link }));
    }
}

/// Orders the drafts depth first and gives each its id. A draft whose parent nobody stated is left out.
fn lay_out(mut drafts: Vec<Draft>, locator: &Locator) -> (Vec<Element>, FxHashMap<Key, u32>) {
    let step = |(at, draft): (usize, &Draft)| (draft.parent, id_step(draft.kind, &draft.identity), at);
    let mut siblings: Vec<(Key, Str, usize)> = drafts.par_iter().enumerate().map(step).collect();
    siblings.par_sort_unstable();
    let families: FxHashMap<Key, _> =
        siblings.chunk_by(|a, b| a.0 == b.0).map(|family| (family[0].0, family)).collect();

    let mut elements: Vec<Element> = Vec::with_capacity(drafts.len());
    let mut positions = FxHashMap::with_capacity_and_hasher(drafts.len(), Default::default());
    let mut stack: Vec<_> = families.get(&Key::ROOT).map(|family| (None, family.iter())).into_iter().collect();
    while let Some((parent, family)) = stack.last_mut() {
        let (parent, Some((_, step, at))): (Option<u32>, _) = (*parent, family.next()) else {
            stack.pop();
            continue;
        };
        let (draft, index) = (&mut drafts[*at], elements.len() as u32);
        let above = parent.map(|parent| &elements[parent as usize]);
        let seen_only = !draft.defined && matches!(draft.kind.level(), Level::Member | Level::Part);
        let external = !draft.defined && (!seen_only || above.is_none_or(|above| above.external));
        draft.details.sort_unstable();
        elements.push(Element {
            id: above.map_or_else(|| step.as_str().into(), |above| [&above.id, step.as_str()].join("/").into()),
            kind: draft.kind,
            name: std::mem::take(&mut draft.name),
            parent,
            location: draft.place.and_then(|place| locator.locate(place)),
            external,
            inferred: draft.inferred,
            data_type: draft.data_type.take(),
            ordinal: draft.ordinal,
            details: std::mem::take(&mut draft.details),
        });
        positions.insert(draft.key, index);
        stack.extend(families.get(&draft.key).map(|family| (Some(index), family.iter())));
    }
    mark_inhabited_systems(&mut elements);
    (elements, positions)
}

/// A system is external only when all that it holds is.
fn mark_inhabited_systems(elements: &mut [Element]) {
    for index in (0..elements.len()).rev() {
        if let Element { external: false, parent: Some(parent), .. } = elements[index] {
            let parent = &mut elements[parent as usize];
            parent.external &= parent.kind.level() != Level::System;
        }
    }
}

/// Turns places into locations. Lines are counted only for documents that have a place in them.
struct Locator<'a> {
    documents: Vec<(&'a Document, OnceLock<Lines>)>,
    positions: FxHashMap<DocumentId, u32>,
}

impl<'a> Locator<'a> {
    fn new(documents: &'a [Document]) -> Self {
        let mut documents: Vec<_> = documents.iter().map(|document| (document, OnceLock::new())).collect();
        documents.sort_unstable_by_key(|&(document, _)| (&document.scan, &document.path));
        let positions = documents.iter().zip(0..).map(|((document, _), index)| (document.id, index)).collect();
        Self { documents, positions }
    }

    fn locate(&self, place: Place) -> Option<Location> {
        let index = *self.positions.get(&place.document)?;
        let (document, lines) = &self.documents[index as usize];
        let boundary = |offset: u32| document.text.floor_char_boundary(offset as usize);
        let span = (boundary(place.span.start)..boundary(place.span.end.max(place.span.start))).into();
        Some(Location {
            document: index,
            span,
            line: lines.get_or_init(|| Lines::new(&document.text)).line(place.span.start),
        })
    }

    fn finding(&self, diagnostic: Diagnostic, id: impl Fn(Key) -> Option<String>) -> Finding {
        let location = self.locate(diagnostic.place);
        let document = location.map(|location| self.documents[location.document as usize].0);
        let span = location.map(|location| location.span).unwrap_or_default();
        Finding {
            scan: document.map(|document| document.scan.clone()).unwrap_or_default(),
            file: document.map(|document| document.path.clone()).unwrap_or_default(),
            line: location.map_or(1, |location| location.line),
            severity: diagnostic.code.severity,
            code: diagnostic.code.name.into(),
            message: diagnostic.message,
            help: diagnostic.help.unwrap_or_else(|| diagnostic.code.help.into()),
            start: span.start,
            end: span.end,
            element: diagnostic.element.and_then(id),
        }
    }
}
