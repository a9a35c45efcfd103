//! From the tabular object model to a [`Model`]. TMSL and TMDL are two spellings of that one tree.

use lineal_model::{Place, Snippet, Str};
use rustc_hash::FxHashMap;

use super::{
    Address, Column, DataSource, Filling, Label, Measure, Model, Partition, Permission, Query, Relationship, Table,
};
use crate::powerbi::cursor::unquote;
use crate::powerbi::dax::Formula;
use crate::powerbi::m::Program;

/// An object of the tree. Kinds and properties go by their names in TMDL.
pub trait Object: Copy {
    fn name(self) -> Str;
    fn place(self) -> Place;
    /// Its children of one kind, such as `column`.
    fn all(self, kind: &str) -> Vec<Self>;
    /// A property that holds an object.
    fn child(self, property: &str) -> Option<Self>;
    fn text(self, property: &str) -> Option<String>;
    /// A property that names another object.
    fn reference(self, property: &str) -> Option<Str>;
    fn code(self, property: &str) -> Option<Snippet>;
    /// The property that TMDL writes after the `=`, and TMSL under this name.
    fn value(self, property: &str) -> Option<Snippet>;

    fn is(self, property: &str) -> bool {
        self.text(property).is_some_and(|value| !value.eq_ignore_ascii_case("false"))
    }
}

fn label(object: impl Object) -> Label {
    Label {
        name: object.name(),
        place: object.place(),
        description: object.text("description").unwrap_or_default(),
        folder: object.text("displayFolder").unwrap_or_default().into(),
        is_hidden: object.is("isHidden"),
    }
}

impl Model {
    /// Adds what a `model` object, or a file of one, holds.
    pub(super) fn read(&mut self, holders: &[impl Object]) {
        let mut positions: FxHashMap<Str, usize> = FxHashMap::default();
        for &holder in holders {
            self.description.extend(holder.text("description"));
            self.sources.extend(holder.all("dataSource").into_iter().map(data_source));
            self.relationships.extend(holder.all("relationship").into_iter().filter_map(relationship));
            for query in holder.all("expression") {
                let Some(code) = query.value("expression") else { continue };
                let (Label { name, place, description, .. }, program) =
                    (label(query), Program::parse(code, &mut self.diagnostics));
                self.queries.push(Query { name, place, description, program });
            }
            for function in holder.all("function") {
                let formula = self.formula(function.value("expression"));
                self.functions.extend(formula.map(|formula| (function.name(), formula)));
            }
            for role in holder.all("role") {
                for permission in role.all("tablePermission") {
                    let filter = self.formula(permission.value("filterExpression"));
                    self.permissions.extend(filter.map(|filter| Permission {
                        role: role.name(),
                        table: permission.name(),
                        filter,
                    }));
                }
            }
            // TMDL lets one table be spread over several files.
            for object in holder.all("table") {
                let at = *positions.entry(object.name()).or_insert(self.tables.len());
                if at == self.tables.len() {
                    self.tables.push(Table { name: object.name(), label: label(object), ..Table::default() });
                }
                let mut table = std::mem::take(&mut self.tables[at]);
                self.read_table(object, &mut table);
                self.tables[at] = table;
            }
        }
    }

    fn formula(&mut self, code: Option<Snippet>) -> Option<Formula> {
        code.filter(|code| !code.text().trim().is_empty()).map(|code| Formula::parse(code, &mut self.diagnostics))
    }

    fn read_table<O: Object>(&mut self, object: O, table: &mut Table) {
        if table.is_automatic() {
            let named = |column: O| Column {
                label: label(column),
                data_type: None,
                filling: Filling::Source(column.name()),
                sort_by: None,
                grouped_by: Vec::new(),
            };
            return table.columns.extend(object.all("column").into_iter().map(named));
        }
        for column in
            object.all("column").into_iter().filter(|column| column.text("type").as_deref() != Some("rowNumber"))
        {
            let source = || Filling::Source(column.text("sourceColumn").map_or_else(|| column.name(), Str::from));
            let groups =
                column.child("relatedColumnDetails").map(|details| details.all("groupByColumn")).unwrap_or_default();
            table.columns.push(Column {
                label: label(column),
                data_type: column.text("dataType").map(Str::from),
                filling: self.formula(column.value("expression")).map_or_else(source, Filling::Formula),
                sort_by: column.reference("sortByColumn"),
                grouped_by: groups
                    .into_iter()
                    .map(|group| group.reference("groupingColumn").unwrap_or_else(|| group.name()))
                    .collect(),
            });
        }
        table.measures.extend(object.all("measure").into_iter().map(|measure| self.measure(measure)));
        let items = object.child("calculationGroup").map(|group| group.all("calculationItem")).unwrap_or_default();
        table.items.extend(items.into_iter().map(|item| self.measure(item)));
        for hierarchy in object.all("hierarchy") {
            let levels =
                hierarchy.all("level").into_iter().filter_map(|level| Some((level.name(), level.reference("column")?)));
            table.hierarchies.push((label(hierarchy), levels.collect()));
        }
        table.partitions.extend(object.all("partition").into_iter().filter_map(|partition| self.partition(partition)));
        if table.partitions.is_empty() {
            let policy = object.child("refreshPolicy").and_then(|policy| policy.code("sourceExpression"));
            table.partitions.extend(policy.map(|code| Partition::M(Program::parse(code, &mut self.diagnostics))));
        }
    }

    fn measure<O: Object>(&mut self, measure: O) -> Measure {
        let dressing =
            ["formatStringDefinition", "detailRowsDefinition"].map(|name| measure.child(name)?.value("expression"));
        let kpi =
            ["targetExpression", "statusExpression", "trendExpression"].map(|name| measure.child("kpi")?.code(name));
        Measure {
            label: label(measure),
            formula: self.formula(measure.value("expression")),
            dressing: dressing.into_iter().filter_map(|code| self.formula(code)).collect(),
            kpi: kpi.into_iter().filter_map(|code| self.formula(code)).collect(),
        }
    }

    fn partition<O: Object>(&mut self, partition: O) -> Option<Partition> {
        let source = partition.child("source")?;
        let kind = source.text("type").or_else(|| partition.value("type").map(|kind| kind.text().trim().into()));
        let origin = source.reference("expressionSource").or(source.reference("dataSource")).unwrap_or_default();
        if let Some(name) = source.text("entityName") {
            let schema = source.text("schemaName").map(Str::from);
            return Some(Partition::Entity { schema, name: name.into(), source: origin, place: partition.place() });
        } else if let Some(code) = source.code("query") {
            return Some(Partition::Sql { code, source: origin });
        }
        let code = source.value("expression").filter(|code| !code.text().trim().is_empty());
        match kind.unwrap_or_default().to_lowercase().as_str() {
            "calculated" => self.formula(code).map(Partition::Dax),
            _ => Some(Partition::M(Program::parse(code?, &mut self.diagnostics))),
        }
    }
}

fn data_source(source: impl Object) -> DataSource {
    let details = source.child("connectionDetails");
    let address = match details.and_then(|details| details.text("protocol")) {
        Some(protocol) => {
            let part = |name: &str| details?.child("address")?.text(name).map(Str::from);
            let path = part("path").or(part("url")).or(part("account"));
            Address::Structured { protocol: protocol.into(), server: part("server"), database: part("database"), path }
        }
        None => Address::Provider {
            text: source.text("connectionString").unwrap_or_default(),
            provider: source.text("provider").unwrap_or_default().into(),
        },
    };
    DataSource { name: source.name(), place: source.place(), address }
}

fn relationship(object: impl Object) -> Option<Relationship> {
    let end = |table: &str, column: &str| match (object.text(table), object.text(column)?) {
        (Some(table), column) => Some((table.into(), column.into())),
        (None, both) => {
            let (table, column) = split_name(&both, &['.']);
            Some((table, split_name(column.strip_prefix('.')?, &[]).0))
        }
    };
    let is_mutual = object.text("crossFilteringBehavior").is_some_and(|how| how.eq_ignore_ascii_case("bothDirections"));
    Some(Relationship {
        from: end("fromTable", "fromColumn")?,
        to: end("toTable", "toColumn")?,
        is_mutual,
        place: object.place(),
    })
}

/// Splits a TMDL name, which is in single quotes or runs to one of `ends`, from what follows it.
pub fn split_name<'a>(text: &'a str, ends: &[char]) -> (Str, &'a str) {
    let quoted = text.strip_prefix('\'').and_then(|rest| unquote(rest, '\'')).map(|(name, rest)| (name.into(), rest));
    quoted.unwrap_or_else(|| {
        let (name, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        (name.trim().into(), rest)
    })
}
