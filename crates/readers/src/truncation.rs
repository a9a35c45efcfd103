//! Finds where a value may not fit the column that receives it.

use lineal_model::{DataType, Edge, EdgeType, Finding, Graph, Kind, Role, Severity};
use rustc_hash::FxHashMap;

/// A detail of a member that holds its source's whole value in another type, as a cast gives it.
pub const CONVERSION: &str = "conversion";
/// A detail of a member: the type of what it is given, for when its edges do not tell.
pub const SOURCE_TYPE: &str = "source_type";

/// A value is followed back through at most this many members.
const DEPTH_LIMIT: usize = 200;

/// The most that some values can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity<'g> {
    pub limit: DataType,
    /// The type that sets the limit, as it is spelt, and the element that has it.
    pub spelling: &'g str,
    pub element: u32,
}

/// An edge over which a value can arrive that is longer, or of higher precision, than the member at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss<'g> {
    pub edge: Edge,
    pub arriving: Capacity<'g>,
    pub room: Capacity<'g>,
}

/// The losses on the `DERIVES` edges that are `wanted`, with at most one for each member and `via`.
///
/// A value is followed through copies and conversions and is only as wide as the narrowest member on its way. So a
/// loss is found where it happens and not again after it, and a wide column in between raises no false alarm.
pub fn losses<'g>(graph: &'g Graph, wanted: impl Fn(&Edge) -> bool) -> Vec<Loss<'g>> {
    let mut capacities = Capacities { graph, known: FxHashMap::default() };
    let edges = graph.edges.iter().filter(|edge| edge.kind == EdgeType::Derives && wanted(edge));
    let mut losses: Vec<Loss> = edges
        .filter_map(|edge| {
            let (room, arriving) = (capacities.declared(edge.to)?, capacities.over(edge, 0)?);
            arriving.limit.overflows(room.limit).then_some(Loss { edge: *edge, arriving, room })
        })
        .collect();
    losses.sort_by_key(|loss| (loss.edge.to, loss.edge.via));
    losses.dedup_by_key(|loss| (loss.edge.to, loss.edge.via));
    losses
}

struct Capacities<'g> {
    graph: &'g Graph,
    known: FxHashMap<u32, Option<Capacity<'g>>>,
}

impl<'g> Capacities<'g> {
    fn stated(element: u32, spelling: Option<&'g str>) -> Option<Capacity<'g>> {
        Some(Capacity { limit: DataType::parse(spelling?)?, spelling: spelling?, element })
    }

    fn declared(&self, element: u32) -> Option<Capacity<'g>> {
        Self::stated(element, self.graph.element(element).data_type.as_deref())
    }

    /// What arrives over an edge, if that is known.
    fn over(&mut self, edge: &Edge, depth: usize) -> Option<Capacity<'g>> {
        let target = self.graph.element(edge.to);
        let is_whole = edge.role == Some(Role::Identity) || target.detail(CONVERSION).is_some();
        let carried = if is_whole { self.held(edge.from, depth + 1) } else { None };
        carried.or_else(|| Self::stated(edge.to, target.detail(SOURCE_TYPE)))
    }

    /// What a member can hold, given what fills it.
    fn held(&mut self, element: u32, depth: usize) -> Option<Capacity<'g>> {
        if let Some(&known) = self.known.get(&element) {
            return known;
        }
        let (graph, declared) = (self.graph, self.declared(element));
        self.known.insert(element, declared);
        // Anything may write to a table or a file.
        let parent = graph.element(element).parent.map(|parent| graph.element(parent).kind);
        if matches!(parent, Some(Kind::Table | Kind::File)) || depth > DEPTH_LIMIT {
            return declared;
        }
        let mut widest = None;
        let values = |edge: &&Edge| edge.kind == EdgeType::Derives && edge.role != Some(Role::Condition);
        for edge in graph.incoming(element).iter().filter(values) {
            let held = match self.over(edge, depth) {
                Some(arriving) => Some(declared.map_or(arriving, |declared| narrowed(arriving, declared))),
                // The type of a count or a sum is as wide as the tool can make it, and says nothing of the values.
                None => declared.filter(|_| edge.role != Some(Role::Aggregation) && !self.is_constant(edge)),
            };
            widest = match (widest, held) {
                (Some(one), Some(other)) => Some(if Capacity::overflows(other, one) { other } else { one }),
                (one, other) => one.or(other),
            };
        }
        self.known.insert(element, widest);
        widest
    }

    /// Whether an edge only copies a variable or a value that no column gave.
    fn is_constant(&self, edge: &Edge) -> bool {
        let from = self.graph.element(edge.from);
        matches!(from.kind, Kind::Variable | Kind::Parameter)
            || (edge.role == Some(Role::Identity) && self.declared(edge.from).is_some())
    }
}

impl Capacity<'_> {
    fn overflows(self, room: Self) -> bool {
        self.limit.overflows(room.limit)
    }
}

/// What is left of `arriving` in a member of the `declared` type.
fn narrowed<'g>(arriving: Capacity<'g>, declared: Capacity<'g>) -> Capacity<'g> {
    use DataType::{Binary, Number, Text};
    match (arriving.limit, declared.limit) {
        (Number { whole, scale }, Number { whole: whole_room, scale: scale_room }) => {
            let limit = Number { whole: whole.min(whole_room), scale: scale.min(scale_room) };
            Capacity { limit, ..if arriving.overflows(declared) { declared } else { arriving } }
        }
        // As text, a number takes its digits, a sign and a point.
        (Number { whole, scale }, Text(room)) if whole.saturating_add(scale).saturating_add(2) < room => {
            Capacity { limit: Text(whole + scale + 1 + u32::from(scale > 0)), ..arriving }
        }
        (Text(_), Text(_)) | (Binary(_), Binary(_)) if !arriving.overflows(declared) => arriving,
        _ => declared,
    }
}

/// Warns of each loss inside a data flow or at its destinations.
pub(crate) fn warn(graph: &mut Graph) {
    let by_component = |edge: &Edge| edge.via.is_some_and(|via| graph.element(via).kind == Kind::Component);
    let name = |element: u32| match graph.element(element) {
        column if column.kind == Kind::FlowColumn => {
            format!("{} of {}", column.name, graph.element(column.parent.unwrap_or(element)).name)
        }
        _ => graph.path(element),
    };
    let finding = |Loss { edge, arriving, room }: Loss| {
        let location = edge.location?;
        let document = &graph.documents[location.document as usize];
        let source = if arriving.element == edge.to { "what it is given".into() } else { name(arriving.element) };
        Some(Finding {
            scan: document.scan.clone(),
            file: document.path.clone(),
            line: location.line,
            severity: Severity::Warning,
            code: "truncation".into(),
            message: format!("{} is {}, but {source} is {}.", name(edge.to), room.spelling, arriving.spelling),
            help: "Widen the column that receives it, or shorten or round the value on purpose in an expression."
                .into(),
            start: location.span.start,
            end: location.span.end,
            element: Some(graph.element(edge.to).id.to_string()),
        })
    };
    let findings: Vec<Finding> = losses(graph, by_component).into_iter().filter_map(finding).collect();
    if !findings.is_empty() {
        graph.diagnostics.extend(findings);
        graph.diagnostics.sort_unstable();
    }
}
