//! What lineage needs of an event, with the places of it.

use jiff::Timestamp;
use lineal_model::{Place, Role, RowColumn, Snippet, Str};

use super::naming::Name;
use super::runs::Standing;
use crate::json::Node;

pub struct Recorded {
    /// The namespace and name of its job or, in a dataset event, of its dataset; and whether it is a job's.
    pub subject: (Str, Str, bool),
    pub standing: Standing,
    pub place: Place,
    pub parent: Option<(Str, Str)>,
    pub description: String,
    pub sql: Option<Snippet>,
    pub inputs: Vec<Dataset>,
    pub outputs: Vec<Dataset>,
}

pub struct Dataset {
    pub name: Name,
    pub place: Place,
    pub description: String,
    pub fields: Vec<RowColumn>,
    /// Its other names.
    pub symlinks: Vec<Name>,
    /// `None` without the column lineage facet.
    pub lineage: Option<Vec<Input>>,
}

/// A field of an input that gives the value of `target`, or, with no target, decides the rows.
pub struct Input {
    pub dataset: Name,
    pub field: Str,
    pub target: Option<Str>,
    pub role: Role,
    pub place: Place,
}

fn text(node: Node, path: &str) -> Option<Str> {
    node.find(path).text().map(Str::from)
}

fn name(node: Node) -> Option<Name> {
    Some(Name { namespace: text(node, "namespace")?, name: text(node, "name")?, is_table: false })
}

/// A time with no offset is taken as UTC.
fn time(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| format!("{text}Z").parse()).ok()
}

impl Recorded {
    /// `None` for JSON that is no event.
    pub fn read(event: Node) -> Option<Self> {
        let (job, dataset) = (event.get("job"), event.get("dataset"));
        let subject = name(if job.exists() { job } else { dataset })?;
        let inputs: Vec<Dataset> = event.get("inputs").items().filter_map(Dataset::read).collect();
        let outputs: Vec<Dataset> = event.get("outputs").items().chain([dataset]).filter_map(Dataset::read).collect();
        let (when, run) = (event.get("eventTime").text()?, text(event, "run/runId"));
        let standing = Standing {
            time: time(when)?,
            is_final: run.is_none() || event.get("eventType").text() == Some("COMPLETE"),
            has_columns: outputs.iter().any(|output| output.lineage.is_some()),
            has_datasets: !inputs.is_empty() || !outputs.is_empty(),
            run: run.unwrap_or(when.into()),
        };
        Some(Self {
            subject: (subject.namespace, subject.name, job.exists()),
            standing,
            place: job.place(),
            parent: name(event.find("run/facets/parent/job")).map(|parent| (parent.namespace, parent.name)),
            description: job.find("facets/documentation/description").text().unwrap_or_default().into(),
            sql: job.find("facets/sql/query").code(),
            inputs,
            outputs,
        })
    }
}

impl Dataset {
    fn read(node: Node) -> Option<Self> {
        let facets = node.get("facets");
        let field = |field: Node| {
            Some(RowColumn {
                name: text(field, "name")?,
                sources: Vec::new(),
                data_type: text(field, "type"),
                place: Some(field.place()),
            })
        };
        let symlink = |link: Node| Some(Name { is_table: link.get("type").text() == Some("TABLE"), ..name(link)? });
        let lineage = facets.get("columnLineage");
        let of_fields = lineage.get("fields").members().flat_map(|(target, field)| {
            field.get("inputFields").items().flat_map(move |input| Input::read(input, Some(target), field))
        });
        let of_rows = lineage.get("dataset").items().flat_map(|input| Input::read(input, None, input));
        let inputs: Vec<Input> = of_fields.chain(of_rows).collect();
        Some(Self {
            name: name(node)?,
            place: node.place(),
            description: facets.find("documentation/description").text().unwrap_or_default().into(),
            fields: facets.find("schema/fields").items().filter_map(field).collect(),
            symlinks: facets.find("symlinks/identifiers").items().filter_map(symlink).collect(),
            lineage: Some(inputs).filter(|inputs| !inputs.is_empty()),
        })
    }
}

impl Input {
    /// One for each way in which the field matters. `holder` has the older form of the transformation's type.
    fn read(node: Node, target: Option<&str>, holder: Node) -> Vec<Self> {
        let role =
            |transformation: Node| match (transformation.get("type").text(), transformation.get("subtype").text()) {
                (_, Some("IDENTITY")) => Role::Identity,
                (_, Some("AGGREGATION")) => Role::Aggregation,
                (_, Some("CONDITIONAL")) => Role::Condition,
                (_, Some("WINDOW")) => Role::Window,
                (_, Some("JOIN")) => Role::Join,
                (_, Some("GROUP_BY")) => Role::Group,
                (_, Some("SORT")) => Role::Sort,
                (Some("INDIRECT"), _) => Role::Filter,
                _ => Role::Transformation,
            };
        let mut roles: Vec<Role> = node.get("transformations").items().map(role).collect();
        if roles.is_empty() {
            roles.push(if holder.get("transformationType").text() == Some("IDENTITY") {
                Role::Identity
            } else {
                Role::Transformation
            });
        }
        let input = |role: Role| {
            let target = target.filter(|_| role < Role::Filter).map(Str::from);
            let role = if target.is_some() { role } else { role.max(Role::Filter) };
            Some(Self { dataset: name(node)?, field: text(node, "field")?, target, role, place: node.place() })
        };
        roles.into_iter().filter_map(input).collect()
    }
}
