//! Models of compatibility levels 1100 and 1103, which are stored as XML in the terms of a multidimensional
//! database: a table is a dimension, a column is an attribute, and measures are commands of the cube's script.

use lineal_model::{Document, Snippet, Str};

use super::{Address, Column, DataSource, Filling, Label, Measure, Model, Partition, Permission, Relationship, Table};
use crate::powerbi::dax::{Formula, script_measures};
use crate::xml::{Node, Xml};

/// Whether XML for Analysis Services holds a tabular model.
pub fn is_tabular(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.contains(">InMemory</") && text.contains("RowNumberBinding")
}

fn text(node: Node, path: &str) -> Str {
    node.value(path).unwrap_or_default().into()
}

fn label(node: Node) -> Label {
    Label {
        name: text(node, "Name"),
        place: node.place(),
        description: text(node, "Description").into(),
        is_hidden: text(node, "AttributeHierarchyVisible") == "false",
        ..Label::default()
    }
}

/// The one of `nodes` whose id the element at `path` of `user` gives.
fn by_id<'a>(nodes: &[Node<'a>], user: Node, path: &str) -> Option<Node<'a>> {
    let id = user.value(path)?;
    nodes.iter().copied().find(|node| node.value("ID").is_some_and(|own| own == id))
}

pub fn read(document: &Document) -> Model {
    let mut model = Model::default();
    let Ok(xml) = Xml::parse(document).map_err(|diagnostic| model.diagnostics.push(diagnostic)) else { return model };
    let is_database = |node: &Node| node.name() == "Database" && node.find("Dimensions").is_some();
    let Some(database) = std::iter::once(xml.root()).chain(xml.root().descendants()).find(is_database) else {
        return model;
    };
    model.aliases.push(text(database, "Name"));
    let (sources, dimensions) = (database.all("DataSources/DataSource"), database.all("Dimensions/Dimension"));
    let (groups, roles) = (database.all("Cubes/Cube/MeasureGroups/MeasureGroup"), database.all("Roles/Role"));
    let views: Vec<Node> =
        database.all("DataSourceViews/DataSourceView/Schema").into_iter().flat_map(Node::descendants).collect();
    let views: Vec<Node> = views.into_iter().filter(|node| node.attribute("QueryDefinition").is_some()).collect();
    for &source in &sources {
        let address = Address::Provider {
            text: text(source, "ConnectionString").into(),
            provider: text(source, "ManagedProvider"),
        };
        model.sources.push(DataSource { name: text(source, "Name"), place: source.place(), address });
    }
    let column_at = |end: Node| {
        let dimension = by_id(&dimensions, end, "DimensionID")?;
        let attribute = by_id(&dimension.all("Attributes/Attribute"), end, "Attributes/Attribute/AttributeID")?;
        Some((text(dimension, "Name"), text(attribute, "Name")))
    };
    for &dimension in &dimensions {
        let view = views.iter().find(|view| view.attribute("name") == dimension.value("ID"));
        let mut table = model.table(dimension, view.copied());
        for binding in
            by_id(&groups, dimension, "ID").map(|group| group.all("Partitions/Partition/Source")).unwrap_or_default()
        {
            let source =
                by_id(&sources, binding, "DataSourceID").map(|source| text(source, "Name")).unwrap_or_default();
            let code =
                binding.find("QueryDefinition").map(Node::code).or_else(|| view?.attribute_code("QueryDefinition"));
            table.partitions.extend(code.map(|code| Partition::Sql { code, source }));
        }
        for link in dimension.all("Relationships/Relationship") {
            let [from, to] = ["FromRelationshipEnd", "ToRelationshipEnd"].map(|end| column_at(link.find(end)?));
            model.relationships.extend(from.zip(to).map(|(from, to)| Relationship {
                from,
                to,
                is_mutual: false,
                place: link.place(),
            }));
        }
        for permission in dimension.all("DimensionPermissions/DimensionPermission") {
            let (Some(role), Some(rows)) =
                (by_id(&roles, permission, "RoleID"), permission.find("AllowedRowsExpression"))
            else {
                continue;
            };
            let filter = Formula::parse(rows.code(), &mut model.diagnostics);
            model.permissions.push(Permission { role: text(role, "Name"), table: table.name.clone(), filter });
        }
        model.tables.push(table);
    }
    for command in database.all("Cubes/Cube/MdxScripts/MdxScript/Commands/Command/Text") {
        model.add_measures(&command.code());
    }
    model
}

impl Model {
    /// `view` is the table of the data source view that the dimension reads.
    fn table(&mut self, dimension: Node, view: Option<Node>) -> Table {
        let mut table = Table { name: text(dimension, "Name"), label: label(dimension), ..Table::default() };
        let attributes = dimension.all("Attributes/Attribute");
        let name_of = |user: Node, path: &str| by_id(&attributes, user, path).map(|attribute| text(attribute, "Name"));
        for &attribute in &attributes {
            let Some(binding) = attribute.find("KeyColumns/KeyColumn/Source") else { continue };
            let filling = match (binding.find("Expression"), binding.value("ColumnID")) {
                (Some(code), _) => Filling::Formula(Formula::parse(code.code(), &mut self.diagnostics)),
                (None, Some(id)) => {
                    let mut columns = view.into_iter().flat_map(Node::descendants);
                    let listed = columns.find(|column| column.attribute("name").is_some_and(|own| own == id));
                    Filling::Source(listed.and_then(|column| column.attribute("DbColumnName")).unwrap_or(id).into())
                }
                (None, None) => continue,
            };
            let data_type =
                attribute.value("KeyColumns/KeyColumn/DataType").filter(|name| name != "Empty").map(Str::from);
            let sort_by = name_of(attribute, "OrderByAttributeID");
            table.columns.push(Column { label: label(attribute), data_type, filling, sort_by, grouped_by: Vec::new() });
        }
        for hierarchy in dimension.all("Hierarchies/Hierarchy") {
            let level = |level: Node| Some((text(level, "Name"), name_of(level, "SourceAttributeID")?));
            table
                .hierarchies
                .push((label(hierarchy), hierarchy.all("Levels/Level").into_iter().filter_map(level).collect()));
        }
        table
    }

    fn add_measures(&mut self, script: &Snippet) {
        for (table, name, code) in script_measures(script) {
            let label = Label { name, place: code.whole(), ..Label::default() };
            let formula = Some(Formula::parse(code, &mut self.diagnostics));
            if let Some(table) = self.tables.iter_mut().find(|own| lineal_model::same_name(&own.name, &table)) {
                table.measures.push(Measure { label, formula, dressing: Vec::new(), kpi: Vec::new() });
            }
        }
    }
}
