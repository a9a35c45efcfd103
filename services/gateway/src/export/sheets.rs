//! The tables that exports are made of. People's refreshes depend on their columns: add new ones only at the end.

use std::collections::VecDeque;
use std::sync::Arc;
use std::vec::IntoIter;
use std::{fmt, io};

use lineal_model::{Kind, Level};
use lineal_store::read::lineage::{Flow, Pair, Pairs, Reach, Reached};
use lineal_store::read::{Location, Node, Reader, UNITS_AT_ONCE};

use super::Format;
use super::openlineage::Events;
use crate::error::Result;

const ROWS_AT_ONCE: usize = 2_000;

pub(super) struct Sheet {
    pub name: &'static str,
    /// Each row is an edge, and starts with the id, path and kind of each end. Otherwise it starts with an element's.
    pub edges: bool,
    columns: &'static [&'static [&'static str]],
}

impl Sheet {
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().flat_map(|group| group.iter().copied())
    }
}

const PLACE: &[&str] = &["scan", "file", "line"];
const ELEMENT: &[&str] = &["id", "path", "kind", "name", "level", "parent_id", "data_type", "external", "inferred"];
const EDGE: &[&str] = &[
    "from_id",
    "from_path",
    "from_kind",
    "to_id",
    "to_path",
    "to_kind",
    "type",
    "role",
    "inferred",
    "via_id",
    "process",
    "manual",
];

const ELEMENTS: Sheet = Sheet { name: "elements", edges: false, columns: &[ELEMENT, PLACE] };
const EDGES: Sheet = Sheet { name: "edges", edges: true, columns: &[EDGE, PLACE] };
const REACHED: Sheet = Sheet { columns: &[ELEMENT, PLACE, &["reach", "distance", "row_impact"]], ..ELEMENTS };
const FLOWS: Sheet = Sheet { columns: &[EDGE, PLACE, &["count", "bridged", "row_impact"]], ..EDGES };
const EVENTS: Sheet = Sheet { name: "events", edges: false, columns: &[&["event"]] };
const SOURCE: &[&str] = &["source_id", "source_path", "source_kind"];
const PAIRS: Sheet = Sheet {
    name: "pairs",
    edges: true,
    columns: &[SOURCE, &["target_id", "target_path", "target_kind", "distance", "row_impact"]],
};
const REPORT_FIELDS: Sheet = Sheet {
    name: "report_fields",
    edges: true,
    columns: &[
        SOURCE,
        &["field_id", "field_path", "field_kind", "field", "report", "report_kind"],
        &["source_column", "source_table", "source_table_kind", "distance", "origin"],
    ],
};

#[derive(Clone, Copy, serde::Serialize)]
#[serde(untagged)]
pub(super) enum Cell<'a> {
    Text(&'a str),
    Number(u32),
    Flag(bool),
    Empty,
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cell::Text(text) => text.fmt(out),
            Cell::Number(number) => number.fmt(out),
            Cell::Flag(flag) => flag.fmt(out),
            Cell::Empty => Ok(()),
        }
    }
}

use Cell::{Flag, Number, Text};

fn maybe(text: Option<&str>) -> Cell<'_> {
    text.map_or(Cell::Empty, Text)
}

fn identity(node: &Node) -> [Cell<'_>; 3] {
    [Text(&node.id), Text(&node.path), Text(node.kind.name())]
}

fn place(location: Option<&Location>) -> [Cell<'_>; 3] {
    location.map_or([Cell::Empty; 3], |at| [Text(&at.scan), Text(&at.file), Number(at.line)])
}

fn element(node: &Node) -> Vec<Cell<'_>> {
    let facts = &node.facts;
    let names = [Text(&node.name), Text(node.kind.level().name()), maybe(node.parent_id())];
    let marks = [maybe(facts.data_type.as_deref()), Flag(facts.external), Flag(facts.inferred)];
    [identity(node), names, marks, place(facts.location.as_ref())].concat()
}

fn edge(flow: &Flow) -> Vec<Cell<'_>> {
    let meaning = [Text(flow.kind.name()), maybe(flow.role.map(|role| role.name())), Flag(flow.inferred)];
    let makers = [maybe(flow.via.as_ref().map(|via| &*via.id)), maybe(flow.process.as_ref().map(|it| &*it.path))];
    [
        &identity(&flow.from)[..],
        &identity(&flow.to),
        &meaning,
        &makers,
        &[Flag(flow.manual)],
        &place(flow.location.as_ref()),
    ]
    .concat()
}

fn reached(one: &Reached) -> Vec<Cell<'_>> {
    let reach = match one.reach {
        Reach::Subject => "subject",
        Reach::Upstream => "upstream",
        Reach::Downstream => "downstream",
        Reach::Process => "process",
        Reach::Caller => "caller",
        Reach::Linker => "linker",
        Reach::Related => "related",
    };
    [&element(&one.node)[..], &[Text(reach), Number(one.distance), Flag(one.row_impact)]].concat()
}

fn flow(one: &Flow) -> Vec<Cell<'_>> {
    [&edge(one)[..], &[Number(one.count), Flag(one.bridged), Flag(one.row_impact)]].concat()
}

fn pair(one: &Pair) -> Vec<Cell<'_>> {
    [&identity(&one.source)[..], &identity(&one.target), &[Number(one.distance), Flag(one.row_impact)]].concat()
}

fn report_field(one: &Pair) -> Vec<Cell<'_>> {
    fn within<'a>(member: &'a Node, object: &'a Node) -> [Cell<'a>; 3] {
        [Text(&member.name), Text(&object.path), Text(object.kind.name())]
    }
    let (field, source) = (within(&one.target, &one.target_object), within(&one.source, &one.source_object));
    [&identity(&one.source)[..], &identity(&one.target), &field, &source, &[Number(one.distance), Flag(one.last)]]
        .concat()
}

/// The rows of one sheet: in memory, or still to be read.
pub(super) enum Part {
    Reached(IntoIter<Reached>),
    Flows(IntoIter<Flow>),
    Objects(IntoIter<Arc<Node>>),
    Elements { units: IntoIter<i64>, members: bool },
    Edges { units: IntoIter<i64>, members: bool },
    Pairs(Pairs),
    ReportFields(Pairs),
    Events(Events),
}

fn write<T>(out: &mut dyn Format, items: impl IntoIterator<Item = T>, row: fn(&T) -> Vec<Cell>) -> io::Result<()> {
    items.into_iter().try_for_each(|item| out.row(&row(&item)))
}

impl Part {
    fn sheet(&self) -> &'static Sheet {
        match self {
            Part::Reached(_) => &REACHED,
            Part::Flows(_) => &FLOWS,
            Part::Objects(_) | Part::Elements { .. } => &ELEMENTS,
            Part::Edges { .. } => &EDGES,
            Part::Pairs(_) => &PAIRS,
            Part::ReportFields(_) => &REPORT_FIELDS,
            Part::Events(_) => &EVENTS,
        }
    }

    /// Writes some rows, and says whether there are more.
    async fn write_more(&mut self, reader: &Reader, out: &mut dyn Format) -> Result<bool> {
        let next = |units: &mut IntoIter<i64>| units.take(UNITS_AT_ONCE).collect::<Vec<_>>();
        Ok(match self {
            Part::Reached(rows) => write(out, rows.take(ROWS_AT_ONCE), reached).map(|()| rows.len() > 0)?,
            Part::Flows(rows) => write(out, rows.take(ROWS_AT_ONCE), flow).map(|()| rows.len() > 0)?,
            Part::Objects(rows) => {
                write(out, rows.take(ROWS_AT_ONCE), |node| element(node)).map(|()| rows.len() > 0)?
            }
            Part::Elements { units, members } => {
                let kinds: Vec<Kind> =
                    Kind::ALL.iter().copied().filter(|kind| !*members && kind.level() <= Level::Object).collect();
                write(out, reader.unit_elements(&next(units), &kinds).await?, |(_, node)| element(node))?;
                units.len() > 0
            }
            Part::Edges { units, members } => {
                write(out, reader.unit_edges(&next(units), *members).await?, edge)?;
                units.len() > 0
            }
            Part::Events(events) => {
                write(out, events.next(reader).await?, |event| vec![Text(event)]).map(|()| !events.is_done())?
            }
            Part::Pairs(pairs) => write(out, pairs.next().await?.concat(), pair).map(|()| !pairs.is_done())?,
            Part::ReportFields(pairs) => {
                write(out, pairs.next().await?.concat(), report_field).map(|()| !pairs.is_done())?
            }
        })
    }
}

/// The sheets that an export has left to write.
pub(super) struct Content {
    parts: VecDeque<Part>,
    begun: bool,
}

impl Content {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts: parts.into(), begun: false }
    }

    pub fn sheets(&self) -> Vec<&'static Sheet> {
        self.parts.iter().map(Part::sheet).collect()
    }

    /// For a format of one table. Of elements and edges that is the edges, which name their ends.
    pub fn keep_last_sheet(&mut self) {
        self.parts.drain(..self.parts.len().saturating_sub(1));
    }

    /// Writes some rows, and says whether they were read from the store just now. `None` once all are written.
    pub async fn write_more(&mut self, reader: &Reader, out: &mut dyn Format) -> Result<Option<bool>> {
        let Some(part) = self.parts.front_mut() else { return Ok(None) };
        if !self.begun {
            out.sheet(part.sheet())?;
        }
        let read = !matches!(part, Part::Reached(_) | Part::Flows(_) | Part::Objects(_));
        self.begun = part.write_more(reader, out).await?;
        if !self.begun {
            self.parts.pop_front();
        }
        Ok(Some(read))
    }
}
