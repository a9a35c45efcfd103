//! Data flows, column by column.
//!
//! A component is told by its shape and its properties and never by its class, which is a different GUID in each
//! version and has a different name in each language. So third-party components that follow the stock ones' ways are
//! read too.

mod adapters;
mod script;
mod transforms;

use std::borrow::Cow;

use lineal_model::{Evidence, Key, Kind, Place, Role, Rowset, Source, Str};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{reference, words};
use super::design::{Design, Shape};
use super::run::{Run, Task};
use super::{BROKEN, dts};
use crate::xml::Node;

/// The rows on one path.
#[derive(Clone, Default)]
struct Stream {
    /// The columns that were replaced in place on the way here. Such a column keeps its lineage id.
    replaced: FxHashMap<Str, Key>,
    /// What was read, and what decides the rows. It lists no columns.
    rows: Rowset,
}

struct Component<'a> {
    node: Node<'a>,
    key: Key,
    name: Cow<'a, str>,
    inputs: Vec<Input<'a>>,
    /// Those that matter: an error output that leads nowhere is left out.
    outputs: Vec<Node<'a>>,
}

impl<'a> Component<'a> {
    fn evidence(&self, node: Node) -> Evidence {
        Evidence::new(self.key, node.place())
    }

    fn columns(&self) -> impl Iterator<Item = &InputColumn<'a>> {
        self.inputs.iter().flat_map(|input| &input.columns)
    }
}

struct Input<'a> {
    node: Node<'a>,
    stream: Stream,
    columns: Vec<InputColumn<'a>>,
}

struct InputColumn<'a> {
    node: Node<'a>,
    /// The output column that made it.
    origin: Node<'a>,
    name: Cow<'a, str>,
    /// The member that holds its value here.
    key: Key,
    /// The column of the table or file that it is mapped to.
    external: Option<Node<'a>>,
}

impl InputColumn<'_> {
    fn source(&self) -> Source {
        Source::identity(self.key)
    }
}

struct Flow<'a, 'r, 'f> {
    run: &'f mut Run<'a, 'r>,
    task: &'f Task<'a>,
    /// Each column so far by its lineage id, with its member.
    columns: FxHashMap<Str, (Node<'a>, Key)>,
    /// What leaves each output so far, by its id.
    streams: FxHashMap<Str, Stream>,
}

fn name(node: Node<'_>) -> Cow<'_, str> {
    node.attribute("name").unwrap_or_default()
}

fn lineage_id(column: Node<'_>) -> Cow<'_, str> {
    column.attribute("lineageId").unwrap_or_else(|| dts::id(column))
}

fn is_error(output: Node) -> bool {
    dts::is_true(&dts::get(output, "isErrorOut"))
}

/// The columns of the table or file that an input or output is mapped to, by id.
fn externals(end: Node<'_>) -> FxHashMap<Cow<'_, str>, Node<'_>> {
    end.all("externalMetadataColumns/externalMetadataColumn").into_iter().map(|one| (dts::id(one), one)).collect()
}

/// The kind of a component in words, such as `Derived Column`.
fn class(component: Node) -> String {
    let contact = dts::get(component, "contactInfo");
    let (managed, stated) = (dts::setting(component, "UserComponentTypeName"), dts::get(component, "componentClassID"));
    match contact.split_once(';') {
        Some((kind, maker)) if kind.len() < 40 && maker.trim_start().starts_with("Microsoft") => kind.into(),
        _ if managed.contains("ScriptComponent") => "Script Component".into(),
        _ if managed.contains("DataReaderSource") => "ADO NET Source".into(),
        _ if !managed.is_empty() => words(&managed),
        _ if stated.starts_with('{') => "Component".into(),
        _ => words(&stated),
    }
}

impl<'a> Run<'a, '_> {
    pub fn data_flow(&mut self, task: &Task<'a>, pipeline: Node<'a>) {
        let nodes = pipeline.all("components/component");
        let mut ends = FxHashMap::default();
        for (at, node) in nodes.iter().enumerate() {
            let own = ["inputs/input", "outputs/output"].into_iter().flat_map(|path| node.all(path));
            ends.extend(own.map(|end| (dts::id(end), (at, end))));
        }
        let (mut design, mut feeding, mut used) = (Design::default(), FxHashMap::default(), FxHashSet::default());
        for path in pipeline.all("paths/path") {
            let (start, end) = (dts::get(path, "startId"), dts::get(path, "endId"));
            if let Some((&(from, output), &(to, _))) = ends.get(&start).zip(ends.get(&end)) {
                let others =
                    nodes[from].all("outputs/output").into_iter().filter(|&one| one != output && !is_error(one));
                let label = if others.count() > 0 || is_error(output) { name(output).into() } else { String::new() };
                design.paths.push((from, to, label));
                used.insert(start.clone());
                feeding.insert(end, start);
            }
        }

        let mut flow = Flow { run: self, task, columns: FxHashMap::default(), streams: FxHashMap::default() };
        let mut shapes: Vec<Option<Shape>> = nodes.iter().map(|_| None).collect();
        for (ordinal, at) in design.order(nodes.len()).into_iter().enumerate() {
            let (node, name, class) = (nodes[at], name(nodes[at]), class(nodes[at]));
            let (draft, identity) = flow.run.define_apart(task.key, Kind::Component, &name, "");
            let key = draft.at(node.place()).position(ordinal).detail("type", &class).key;
            let saved_as = match node.attribute("refId") {
                Some(path) => path.into(),
                None => format!("{}/components/{}", reference(task.node), dts::id(node)),
            };
            let (id, inside) = (task.child_id(Kind::Component, &identity), Design::default());
            shapes[at] = Some(Shape { name: name.as_ref().into(), id, class, saved_as, inside });

            let connected =
                node.all("inputs/input").into_iter().filter_map(|one| Some((one, feeding.get(&dts::id(one))?)));
            let inputs = connected.map(|(input, output)| flow.input(input, output, key)).collect();
            let mut outputs = node.all("outputs/output");
            outputs.retain(|&output| !is_error(output) || used.contains(&dts::id(output)));
            flow.component(&Component { node, key, name, inputs, outputs });
        }
        design.shapes = shapes.into_iter().flatten().collect();
        let design = design.json(&self.positions);
        self.describe(task.key, "design", design);
    }
}

impl<'a> Flow<'a, '_, '_> {
    fn input(&mut self, node: Node<'a>, output: &str, component: Key) -> Input<'a> {
        let (stream, externals) = (self.streams.get(output).cloned().unwrap_or_default(), externals(node));
        let column = |node: Node<'a>| {
            let (origin, key) = self.cited(&lineage_id(node), &stream, node.place(), component)?;
            let external = node.attribute("externalMetadataColumnId").and_then(|id| externals.get(&id).copied());
            Some(InputColumn { node, origin, name: name(origin), key, external })
        };
        let columns = node.all("inputColumns/inputColumn").into_iter().filter_map(column).collect();
        Input { node, stream, columns }
    }

    /// The column that a lineage id stands for on a path. An id that leads nowhere is reported.
    fn cited(&mut self, id: &str, stream: &Stream, place: Place, component: Key) -> Option<(Node<'a>, Key)> {
        let Some(&(origin, key)) = self.columns.get(id) else {
            let column = id.rsplit_once("Columns[").map_or(id, |(_, name)| name.trim_end_matches(']'));
            let message = format!("No component before this one gives the column {column}.");
            self.run.out.report(BROKEN.at(place, message).about(component));
            return None;
        };
        Some((origin, stream.replaced.get(id).copied().unwrap_or(key)))
    }

    fn component(&mut self, component: &Component<'a>) {
        let has_rows = component.outputs.iter().any(|&output| !is_error(output));
        match component.node.all("inputs/input").is_empty() {
            true => self.source(component),
            false if component.inputs.is_empty() => self.transform(component),
            false => {
                let is_cache = component.columns().any(|one| dts::custom(one.node, "CacheColumnName").is_some());
                if !has_rows || is_cache {
                    self.destination(component);
                }
                self.transform(component);
                // A Row Count takes no columns.
                if component.columns().next().is_none() {
                    let variable = dts::setting(component.node, "VariableName");
                    self.run.assign(&variable, &[], Default::default(), component.evidence(component.node));
                }
            }
        }
    }

    /// Defines the member for a column that a component makes or replaces. `like` gives its name and type.
    fn define(&mut self, component: &Component, end: Node, node: Node, like: Node, ordinal: usize) -> Key {
        let (draft, _) = self.run.define_apart(component.key, Kind::FlowColumn, &name(like), &name(end));
        draft.at(node.place()).typed(dts::column_type(like)).position(ordinal);
        draft.detail("expression", dts::setting(node, "FriendlyExpression")).key
    }

    /// Defines an output's own columns.
    fn define_columns(&mut self, component: &Component, output: Node<'a>) -> Vec<(Node<'a>, Key)> {
        let columns = output.all("outputColumns/outputColumn").into_iter().enumerate();
        let columns: Vec<_> =
            columns.map(|(at, node)| (node, self.define(component, output, node, node, at))).collect();
        self.columns.extend(columns.iter().map(|&column| (lineage_id(column.0).into(), column)));
        columns
    }

    /// Records that `sources` decide which rows leave a component.
    fn influence(&mut self, component: &Component, rows: &mut Rowset, sources: &[Source], role: Role, node: Node) {
        rows.influenced_by(sources, role, Some(node.place()));
        for source in sources {
            self.run.out.influences(source.key, role, component.key, component.evidence(node).guessed(source.inferred));
        }
    }
}
