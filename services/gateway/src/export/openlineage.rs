//! A project as OpenLineage events: one completed run for each process, and for each view or other object that
//! defines its own lineage. The specification has no temporary columns, so paths are bridged across them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use lineal_model::{EdgeType, Kind, Level, Role, fold};
use lineal_store::keys;
use lineal_store::read::lineage::{Direction, Flow, Question, Wants};
use lineal_store::read::{Node, Reader, UNITS_AT_ONCE};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::error::Result;

const SPECIFICATION: &str = "https://openlineage.io/spec";
const PRODUCER: &str = concat!("urn:lineal:", env!("CARGO_PKG_VERSION"));
/// Batches grow from this many units, so that the first event is sent at once.
const FIRST_BATCH: usize = 10;
const TRANSIENT: &[Kind] = &[Kind::TempColumn, Kind::FlowColumn, Kind::ResultColumn, Kind::Variable, Kind::Parameter];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Name {
    namespace: String,
    name: String,
}

/// The ways in which each field of each input matters.
type Inputs = BTreeMap<(Name, String), BTreeSet<Role>>;

/// What one job does to one dataset.
#[derive(Default)]
struct Output {
    inputs: BTreeSet<Name>,
    fields: BTreeMap<String, Inputs>,
    rows: Inputs,
}

#[derive(Default)]
struct Datasets {
    /// The key of the process whose work this is, until `last` is known.
    process: Option<i64>,
    /// The position of the last dataset that it writes.
    last: usize,
    inputs: BTreeSet<Name>,
    outputs: Vec<Box<RawValue>>,
}

#[derive(Serialize)]
struct Event {
    #[serde(flatten)]
    head: Value,
    inputs: BTreeSet<Name>,
    outputs: Vec<Box<RawValue>>,
}

pub(super) struct Events {
    units: Vec<i64>,
    positions: HashMap<i64, usize>,
    /// How many units have been read.
    done: usize,
    time: String,
    /// The jobs that write a dataset which is still to be read.
    open: BTreeMap<Name, Datasets>,
}

/// Elements by id, with all their ancestors.
struct Known(HashMap<String, Arc<Node>>);

impl Known {
    /// Outermost first, and ending in the element itself.
    fn chain<'a>(&'a self, node: &'a Node) -> Vec<&'a Node> {
        Node::ancestor_ids(&node.id).filter_map(|id| self.0.get(id).map(|above| &**above)).chain([node]).collect()
    }

    fn object<'a>(&'a self, node: &'a Node) -> &'a Node {
        self.chain(node).into_iter().rfind(|above| above.kind.level() == Level::Object).unwrap_or(node)
    }

    /// A member's name within its object.
    fn field(&self, member: &Node) -> String {
        let inside = member.path.strip_prefix(&self.object(member).path).and_then(|rest| rest.strip_prefix('.'));
        inside.unwrap_or(&member.name).into()
    }

    fn job(&self, object: &Node) -> Name {
        let root = self.chain(object)[0];
        match object.path.strip_prefix(&root.path).and_then(|rest| rest.strip_prefix('.')) {
            Some(name) => Name { namespace: root.name.clone(), name: name.into() },
            None => Name { namespace: "lineal".into(), name: object.path.clone() },
        }
    }

    /// By the specification's naming conventions, where it has one for such an object.
    fn dataset(&self, object: &Node) -> Name {
        let chain = self.chain(object);
        let detail = |name: &str| chain[0].facts.details.get(name).map(String::as_str);
        if chain[0].kind == Kind::Folder && chain.iter().any(|above| above.kind == Kind::File) {
            let path = chain.iter().map(|above| above.name.trim_end_matches('/')).collect::<Vec<_>>().join("/");
            let bucket = path.find("://").and_then(|at| Some(at + 3 + path[at + 3..].find('/')?));
            let (namespace, name) =
                bucket.map_or(("file", path.trim_start_matches("./")), |at| (&path[..at], &path[at + 1..]));
            return Name { namespace: namespace.into(), name: name.into() };
        }
        let server = detail("server").unwrap_or("unknown");
        let namespace = match detail("platform").filter(|_| chain[0].kind == Kind::Database) {
            Some("bigquery") => "bigquery".into(),
            Some("tsql") => format!("mssql://{server}"),
            Some(platform) => format!("{platform}://{server}"),
            None => format!("lineal:{}", object.kind.name()),
        };
        // An event holds a name as the database stores it, which for PostgreSQL is in lower case unless it was quoted.
        let stored = |part: &Node| match fold(&part.name) {
            lower if detail("platform") == Some("postgres") && part.id.ends_with(&*lower) => lower.into(),
            _ => part.name.replace('\\', "\\\\").replace('.', "\\."),
        };
        let named = chain.iter().filter(|part| object.path.starts_with(&part.path));
        Name { namespace, name: named.map(|part| stored(part)).collect::<Vec<_>>().join(".") }
    }
}

fn facet(kind: &str, version: &str, mut body: Value) -> Value {
    body["_producer"] = PRODUCER.into();
    body["_schemaURL"] = format!("{SPECIFICATION}/facets/{version}/{kind}.json#/$defs/{kind}").into();
    body
}

fn input_fields(inputs: Inputs) -> Value {
    let transformation = |role: &Role| {
        let subtype = match role {
            Role::Condition => "CONDITIONAL".into(),
            Role::Group => "GROUP_BY".into(),
            other => other.name().to_uppercase(),
        };
        json!({"type": if *role <= Role::Aggregation { "DIRECT" } else { "INDIRECT" }, "subtype": subtype})
    };
    let field = |((dataset, field), roles): ((Name, String), BTreeSet<Role>)| {
        let transformations: Value = roles.iter().map(transformation).collect();
        json!({"namespace": dataset.namespace, "name": dataset.name, "field": field, "transformations": transformations})
    };
    inputs.into_iter().map(field).collect()
}

impl Events {
    pub async fn new(reader: &Reader, scan: Option<&str>) -> Result<Self> {
        let project = reader.store().project(reader.project()).await?;
        let time =
            jiff::Timestamp::from_millisecond(project.updated_at.unwrap_or(project.created_at)).unwrap_or_default();
        let units = reader.units(None, scan).await?.into_iter();
        let datasets = units.filter(|(_, kind)| kind.level() == Level::Object && !kind.is_process());
        let units: Vec<i64> = datasets.map(|(key, _)| key).collect();
        let positions = units.iter().copied().zip(0..).collect();
        Ok(Self { units, positions, done: 0, time: time.to_string(), open: BTreeMap::new() })
    }

    pub fn is_done(&self) -> bool {
        self.done == self.units.len()
    }

    /// Some more events, each as one line of JSON. A job's is given once all that it writes has been read.
    pub async fn next(&mut self, reader: &Reader) -> Result<Vec<String>> {
        let end = self.units.len().min(self.done + self.done.clamp(FIRST_BATCH, UNITS_AT_ONCE));
        let units = self.units[std::mem::replace(&mut self.done, end)..end].to_vec();
        self.read(reader, &units).await?;
        let new: Vec<i64> = self.open.values().filter_map(|job| job.process).collect();
        let written: HashMap<i64, Vec<i64>> = reader.written_by(&new).await?.into_iter().collect();
        for job in self.open.values_mut() {
            let targets = job.process.take().and_then(|process| written.get(&process)).into_iter().flatten();
            job.last = targets.filter_map(|target| self.positions.get(target).copied()).fold(job.last, usize::max);
        }
        let complete: Vec<_> = self.open.extract_if(.., |_, job| job.last < end).collect();
        complete.into_iter().map(|(job, datasets)| self.event(job, datasets)).collect()
    }

    fn event(&self, job: Name, Datasets { inputs, outputs, .. }: Datasets) -> Result<String> {
        let [high, low] = ["high", "low"].map(|half| keys::of(&[half, &self.time, &job.namespace, &job.name]));
        let (high, low) = (format!("{high:016x}"), format!("{low:016x}"));
        let head = json!({
            "eventType": "COMPLETE",
            "eventTime": self.time,
            "producer": PRODUCER,
            "schemaURL": format!("{SPECIFICATION}/2-0-2/OpenLineage.json#/$defs/RunEvent"),
            "run": {"runId": format!("{}-{}-8{}-8{}-{}", &high[..8], &high[8..12], &high[13..], &low[1..4], &low[4..])},
            "job": job,
        });
        Ok(serde_json::to_string(&Event { head, inputs, outputs }).map_err(std::io::Error::from)?)
    }

    /// Reads what fills these datasets. Each goes to the jobs that do so.
    async fn read(&mut self, reader: &Reader, units: &[i64]) -> Result<()> {
        let elements = reader.unit_elements(units, &[]).await?;
        let subjects = elements.iter().filter(|(unit, node)| *unit == node.key).map(|(_, node)| node.id.clone());
        let question = Question {
            subjects: subjects.collect(),
            directions: vec![Direction::Upstream],
            level: Some(Level::Member),
            depth: Some(1),
            influences: Some(true),
            types: Some(vec![EdgeType::Derives, EdgeType::Influences]),
            hidden: Kind::ALL.iter().copied().filter(|kind| kind.is_process() || TRANSIENT.contains(kind)).collect(),
            wants: Wants { evidence: true, ..Wants::default() },
            ..Question::default()
        };
        let mut flows: Vec<Flow> = reader.lineage(&question).await?.map(|answer| answer.edges).unwrap_or_default();
        flows.extend(reader.unit_edges(units, false).await?);
        flows.retain(|flow| flow.kind.is_flow() && !flow.from.kind.is_process());

        let ends = flows.iter().flat_map(|flow| [&flow.from, &flow.to].into_iter().chain(&flow.via));
        let above: BTreeSet<&str> = ends.flat_map(|end| Node::ancestor_ids(&end.id)).collect();
        let above = reader.elements(&above.into_iter().collect::<Vec<_>>()).await?;
        let known = Known(above.into_iter().map(|node| (node.id.clone(), node.into())).collect());

        let mut outputs: BTreeMap<(&str, Option<&str>), (&Node, &Node, Output)> = BTreeMap::new();
        for flow in &flows {
            let (source, target) = (known.object(&flow.from), known.object(&flow.to));
            if !units.contains(&target.key) || source.kind.level() != Level::Object {
                continue;
            }
            let process =
                flow.via.as_ref().and_then(|via| known.chain(via).into_iter().rfind(|above| above.kind.is_process()));
            let place = (target.id.as_str(), process.map(|process| process.id.as_str()));
            let (.., output) =
                outputs.entry(place).or_insert_with(|| (target, process.unwrap_or(target), Output::default()));
            let dataset = known.dataset(source);
            output.inputs.insert(dataset.clone());
            let inputs = match flow.kind {
                EdgeType::Derives => output.fields.entry(known.field(&flow.to)).or_default(),
                EdgeType::Influences => &mut output.rows,
                _ => continue,
            };
            inputs.entry((dataset, known.field(&flow.from))).or_default().extend(flow.role);
        }

        let mut members: HashMap<i64, Vec<&Node>> = HashMap::new();
        for (unit, member) in elements.iter().filter(|(_, node)| node.kind.level() == Level::Member) {
            members.entry(*unit).or_default().push(member);
        }
        for (target, maker, Output { inputs, fields, rows }) in outputs.into_values() {
            let members = members.entry(target.key).or_default();
            members.sort_by_key(|member| (member.parent_id(), member.facts.ordinal));
            let column = |member: &&Node| match (known.field(member), &member.facts.data_type) {
                (name, Some(data_type)) => json!({"name": name, "type": data_type}),
                (name, None) => json!({"name": name}),
            };
            let schema = json!({"fields": members.iter().map(column).collect::<Value>()});
            let fields: Value =
                fields.into_iter().map(|(name, inputs)| (name, json!({"inputFields": input_fields(inputs)}))).collect();
            let mut dataset = json!(known.dataset(target));
            dataset["facets"] = json!({
                "schema": facet("SchemaDatasetFacet", "1-2-0", schema),
                "columnLineage": facet("ColumnLineageDatasetFacet", "1-2-0", json!({"fields": fields, "dataset": input_fields(rows)})),
            });
            let process = maker.kind.is_process().then_some(maker.key);
            let job = self.open.entry(known.job(maker)).or_insert_with(|| Datasets { process, ..Datasets::default() });
            job.inputs.extend(inputs);
            job.outputs.push(to_raw_value(&dataset).map_err(std::io::Error::from)?);
        }
        Ok(())
    }
}
