//! The edges of descriptions. Their ends may be any reader's elements, so they are added to the linked graph.

use lineal_model::{
    Document, Edge, EdgeType, Finding, Graph, Kind, Level, Lines, Location, Role, Severity, Str, fold, id_step,
};
use rustc_hash::FxHashMap;

use super::description::{Description, Element, Text};

pub fn resolve<'a>(descriptions: impl Iterator<Item = (&'a Document, &'a Description)>, graph: &mut Graph) {
    let (mut edges, mut findings) = (Vec::new(), Vec::new());
    let mut by_name: FxHashMap<Str, Vec<u32>> = FxHashMap::default();
    for (document, description) in descriptions {
        if by_name.is_empty() {
            graph
                .elements
                .iter()
                .zip(0..)
                .for_each(|(element, index)| by_name.entry(fold(&element.name)).or_default().push(index));
        }
        let Ok(position) =
            graph.documents.binary_search_by(|one| (&one.scan, &one.path).cmp(&(&document.scan, &document.path)))
        else {
            continue;
        };
        let lines = Lines::new(&document.text);
        let mut resolver = Resolver {
            graph,
            by_name: &by_name,
            document,
            position: position as u32,
            lines,
            edges: &mut edges,
            findings: &mut findings,
        };
        description.elements.iter().for_each(|element| resolver.element(element, None));
    }
    if !edges.is_empty() {
        graph.edges.extend(edges);
        graph.edges.sort();
        graph.edges.dedup_by_key(|edge| (edge.to, edge.from, edge.kind, edge.via));
    }
    graph.diagnostics.extend(findings);
    graph.diagnostics.sort();
}

struct Resolver<'a> {
    graph: &'a Graph,
    by_name: &'a FxHashMap<Str, Vec<u32>>,
    document: &'a Document,
    position: u32,
    lines: Lines,
    edges: &'a mut Vec<Edge>,
    findings: &'a mut Vec<Finding>,
}

impl Resolver<'_> {
    fn element(&mut self, element: &Element, parent: Option<(&str, Kind)>) {
        let kind = element.kind_under(parent.map(|parent| parent.1));
        let step = id_step(kind, &fold(element.name.value()));
        let id = parent.map_or(step.to_string(), |(parent, _)| format!("{parent}/{step}"));
        let Some(own) = self.graph.find(&id) else { return };
        let is_member = kind.level() == Level::Member;
        for (source, at) in self.all(&element.from, own, Some(is_member)) {
            if is_member {
                self.edge(source, EdgeType::Derives, own, own, at);
            }
            self.feeds(source, own, own, at);
        }
        for (source, at) in self.all(&element.filtered_by, own, Some(true)) {
            self.edge(source, EdgeType::Influences, own, own, at);
            self.feeds(source, own, own, at);
        }
        let reads = self.all(&element.reads, own, Some(false));
        for (target, at) in self.all(&element.writes, own, Some(false)) {
            reads.iter().for_each(|&(source, _)| self.feeds(source, target, own, at));
        }
        use EdgeType::*;
        let others = [
            (Runs, &element.runs),
            (LinksTo, &element.links_to),
            (EquivalentTo, &element.equivalent_to),
            (SynonymOf, &element.synonym_of),
            (AssociatedWith, &element.associated_with),
            (ParentOf, &element.parent_of),
        ];
        for (kind, names) in others {
            for (other, at) in self.all(names, own, None) {
                self.edge(own, kind, other, own, at);
                (kind == EquivalentTo).then(|| self.edge(other, kind, own, own, at));
            }
        }
        element.contains.iter().for_each(|inner| self.element(inner, Some((&id, kind))));
    }

    fn edge(&mut self, from: u32, kind: EdgeType, to: u32, via: u32, at: Location) {
        let role = [(EdgeType::Derives, Role::Transformation), (EdgeType::Influences, Role::Filter)]
            .into_iter()
            .find(|pair| pair.0 == kind)
            .map(|pair| pair.1);
        self.edges.extend((from != to).then_some(Edge {
            to,
            from,
            kind,
            via: Some(via),
            inferred: false,
            role,
            location: Some(at),
            manual: false,
        }));
    }

    fn feeds(&mut self, from: u32, to: u32, via: u32, at: Location) {
        let [from, to] = [from, to].map(|end| self.graph.enclosing(end, Level::Object).unwrap_or(end));
        self.edge(from, EdgeType::Feeds, to, via, at);
    }

    fn all(&mut self, names: &[Text], from: u32, members: Option<bool>) -> Vec<(u32, Location)> {
        names.iter().filter_map(|name| self.find(name, from, members)).collect()
    }

    /// The element whose path ends in a name. Of several, the one that shares most of its ancestors with `from`.
    fn find(&mut self, text: &Text, from: u32, members: Option<bool>) -> Option<(u32, Location)> {
        let (graph, name, span) = (self.graph, fold(text.value().trim()), text.place(self.document).span);
        let at = Location { document: self.position, span, line: self.lines.line(span.start) };
        // A name may itself hold dots.
        let last_names = std::iter::once(name.as_str()).chain(name.match_indices('.').map(|(dot, _)| &name[dot + 1..]));
        let fits = |&index: &u32| {
            let is_member = graph.element(index).kind.level() == Level::Member;
            let path = fold(&graph.path(index));
            index != from
                && members.is_none_or(|wanted| wanted == is_member)
                && path.strip_suffix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let mut found: Vec<u32> =
            last_names.filter_map(|last| self.by_name.get(last)).flatten().copied().filter(fits).collect();
        let shared =
            |index: u32| graph.ancestry(index).filter(|&above| graph.ancestry(from).any(|own| own == above)).count();
        let nearest = found.iter().map(|&index| shared(index)).max();
        found.retain(|&index| Some(shared(index)) == nearest);
        let (code, message) = match found[..] {
            [only] => return Some((only, at)),
            [] => (
                "unknown-column",
                format!(
                    "No {} is named {}.",
                    members.map_or("element", |member| if member { "member" } else { "object" }),
                    text.value()
                ),
            ),
            [one, other, ..] => {
                ("ambiguous-name", format!("{} could be {} or {}.", text.value(), graph.path(one), graph.path(other)))
            }
        };
        self.findings.push(Finding {
            scan: self.document.scan.clone(),
            file: self.document.path.clone(),
            line: at.line,
            severity: Severity::Warning,
            code: code.into(),
            message,
            help: "Write more of its dotted path, or scan or declare it.".into(),
            start: span.start,
            end: span.end,
            element: Some(graph.element(from).id.to_string()),
        });
        None
    }
}
