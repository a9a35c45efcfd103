//! One side of a comparison: a graph, its documents, and the indexes that are walked.

use std::borrow::Cow;

use lineal_model::{Document, Edge, Finding, Graph, Kind, Level, Location, Span};
use rustc_hash::FxHashMap;

use crate::Subject;

/// The positions of a graph's edges, grouped by an element that each names.
struct Grouped {
    /// Where each element's group starts, and then where the last ends.
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl Grouped {
    fn new(graph: &Graph, element: impl Fn(&Edge) -> Option<u32>) -> Self {
        let mut starts = vec![0; graph.elements.len() + 1];
        graph.edges.iter().filter_map(&element).for_each(|index| starts[index as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each is now the end of its group, which is filled from the back.
        let mut positions = vec![0; total as usize];
        for (position, edge) in graph.edges.iter().enumerate().rev() {
            if let Some(index) = element(edge) {
                starts[index as usize] -= 1;
                positions[starts[index as usize] as usize] = position as u32;
            }
        }
        Self { starts, positions }
    }

    fn edges<'a>(&'a self, graph: &'a Graph, index: u32) -> impl Iterator<Item = &'a Edge> {
        let group = self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize;
        self.positions[group].iter().map(|&at| &graph.edges[at as usize])
    }
}

pub struct Version<'a> {
    pub(crate) graph: &'a Graph,
    /// In the order of the graph's documents.
    texts: Vec<&'a str>,
    by_start: Grouped,
    by_via: Grouped,
    /// Whether each element is a statement, a data flow's column or inside such. Their ids shift with any edit, so
    /// they are looked through and never compared.
    passing: Vec<bool>,
}

impl<'a> Version<'a> {
    pub fn new(graph: &'a Graph, documents: &'a [Document]) -> Self {
        let texts: FxHashMap<(&str, &str), &str> =
            documents.iter().map(|one| ((one.scan.as_str(), one.path.as_str()), &*one.text)).collect();
        let texts = graph
            .documents
            .iter()
            .map(|one| texts.get(&(one.scan.as_str(), one.path.as_str())).copied().unwrap_or_default())
            .collect();
        let (by_start, by_via) =
            rayon::join(|| Grouped::new(graph, |edge| Some(edge.from)), || Grouped::new(graph, |edge| edge.via));
        let mut passing: Vec<bool> = Vec::with_capacity(graph.elements.len());
        for element in &graph.elements {
            let own = matches!(
                element.kind,
                Kind::Statement | Kind::ResultSet | Kind::TempTable | Kind::TempColumn | Kind::FlowColumn
            );
            passing.push(own || element.parent.is_some_and(|parent| passing[parent as usize]));
        }
        Self { graph, texts, by_start, by_via, passing }
    }

    pub(crate) fn outgoing(&'a self, index: u32) -> impl Iterator<Item = &'a Edge> {
        self.by_start.edges(self.graph, index)
    }

    /// The edges that an element makes.
    pub(crate) fn made_by(&'a self, index: u32) -> impl Iterator<Item = &'a Edge> {
        self.by_via.edges(self.graph, index)
    }

    pub(crate) fn is_passing(&self, index: u32) -> bool {
        self.passing[index as usize]
    }

    pub(crate) fn kind(&self, index: u32) -> Kind {
        self.graph.element(index).kind
    }

    /// All that an element holds, at any depth.
    pub(crate) fn inside(&self, index: u32) -> impl Iterator<Item = u32> {
        (index + 1..self.graph.elements.len() as u32)
            .take_while(move |&at| self.graph.element(at).parent >= Some(index))
    }

    /// Whether some document defines it, so that its coming and going is a change to the estate.
    pub(crate) fn is_defined(&self, index: u32) -> bool {
        let element = self.graph.element(index);
        !element.external
            && element.location.is_some()
            && element.kind.level() != Level::System
            && !self.is_passing(index)
    }

    pub(crate) fn text(&self, location: Location) -> &'a str {
        self.texts[location.document as usize].get(location.span.range()).unwrap_or_default()
    }

    pub(crate) fn file(&self, location: Location) -> &'a str {
        &self.graph.documents[location.document as usize].path
    }

    /// What it is known by across versions: its id, less any folder that the id holds, so that moving a file is no change.
    pub(crate) fn identity(&self, index: u32) -> Cow<'a, str> {
        let id = &*self.graph.element(index).id;
        let Some(rest) = id.strip_prefix("folder:").and_then(|rest| Some(rest.split_once('/')?.1)) else {
            return id.into();
        };
        // A data file is where it is, while a report or a script is the same wherever it is kept.
        match rest.split_once(':') {
            Some((tag, name)) if !tag.contains('/') => {
                let (object, inner) = name.split_once('/').unwrap_or((name, ""));
                format!("{tag}:{}/{inner}", object.rsplit("%2F").next().unwrap_or(object)).into()
            }
            _ => id.into(),
        }
    }

    pub(crate) fn subject(&self, index: u32) -> Subject {
        self.subject_at(index, None)
    }

    pub(crate) fn subject_at(&self, index: u32, location: Option<Location>) -> Subject {
        let element = self.graph.element(index);
        let location = location.or(element.location);
        let (file, line) = (location.map(|at| self.file(at).to_owned()), location.map(|at| at.line));
        Subject { path: self.graph.path(index), id: element.id.to_string(), kind: element.kind, file, line }
    }

    /// For each diagnostic, the innermost element with a lasting id that its place is in, and that place.
    pub(crate) fn holders(&self, findings: &[&Finding]) -> Vec<Option<(u32, Location)>> {
        let mut by_document: FxHashMap<u32, Vec<(Span, u32)>> = FxHashMap::default();
        for (element, index) in
            self.graph.elements.iter().zip(0..).filter(|&(_, index)| !findings.is_empty() && !self.is_passing(index))
        {
            element.location.inspect(|at| by_document.entry(at.document).or_default().push((at.span, index)));
        }
        let holder = |finding: &&Finding| {
            let document = self
                .graph
                .documents
                .binary_search_by(|one| (&one.scan, &one.path).cmp(&(&finding.scan, &finding.file)))
                .ok()? as u32;
            let span = Span { start: finding.start, end: finding.end };
            let candidates = by_document.get(&document)?;
            let around =
                candidates.iter().filter(|(own, _)| own.cover(span) == *own).min_by_key(|(own, _)| own.end - own.start);
            Some((around.or(candidates.first())?.1, Location { document, span, line: finding.line }))
        };
        findings.iter().map(holder).collect()
    }
}
