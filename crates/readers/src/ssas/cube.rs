//! Cubes: their dimensions' roles, their measure groups and the partitions that fill those.

use lineal_model::{Evidence, Fragment, Key, Kind, ObjectName, Role, RowColumn, Rowset, Str};

use super::database::Database;
use super::dimension::Bound;
use super::views::Views;
use super::{calculations, define, id};
use crate::cubes::{Cube, Member, Named};
use crate::xml::Node;

pub fn bind(
    node: Node,
    database: &Database,
    model: Key,
    views: &Views,
    dimensions: &[Bound],
    out: &mut Fragment,
) -> Cube {
    let (key, name) = define(node, model, Kind::Cube, out);
    let perspectives = node.all("Perspectives/Perspective/Name").into_iter().map(|name| Str::from(name.text()));
    let mut cube = Cube::new(database.names.clone(), std::iter::once(name.into()).chain(perspectives).collect());
    let mut roles: Named<&Bound> = Named::default();
    for role in node.all("Dimensions/Dimension") {
        let Some(dimension) = dimensions.iter().find(|one| role.value("DimensionID").is_some_and(|id| id == one.id))
        else {
            continue;
        };
        out.feeds(dimension.key, key, Evidence::new(key, role.place()));
        cube.dimensions.insert(&role.value("Name").unwrap_or_default(), dimension.visible.clone());
        roles.insert(&id(role), dimension);
    }
    // A project keeps the partitions in a file of their own, which repeats the cube and its groups by id.
    let copies = database.all("Cube").filter(|&copy| id(copy) == id(node));
    let all_groups: Vec<Node> = copies.flat_map(|copy| copy.all("MeasureGroups/MeasureGroup")).collect();
    for group in node.all("MeasureGroups/MeasureGroup") {
        let partitions = all_groups
            .iter()
            .filter(|&&copy| id(copy) == id(group))
            .flat_map(|copy| copy.all("Partitions/Partition/Source"));
        let part = define(group, key, Kind::MeasureGroup, out).0;
        let facts = Facts::read(partitions.collect(), node, (key, part), views, out);
        bind_group(group, &facts, &roles, &mut cube, out);
    }
    calculations::bind(node, key, &mut cube, out);
    cube
}

/// Where a measure group's rows come from.
struct Facts<'a> {
    views: &'a Views<'a>,
    cube: Node<'a>,
    object: Key,
    part: Key,
    /// Whether any come from the table that the measures name.
    from_view: bool,
    /// Those of partitions that read a query or another table in its place.
    others: Vec<Rowset>,
}

impl<'a> Facts<'a> {
    fn read(
        bindings: Vec<Node>,
        cube: Node<'a>,
        (object, part): (Key, Key),
        views: &'a Views<'a>,
        out: &mut Fragment,
    ) -> Self {
        let mut facts = Self { views, cube, object, part, from_view: bindings.is_empty(), others: Vec::new() };
        for (position, binding) in bindings.into_iter().enumerate() {
            let connection = views.connection(&binding.value("DataSourceID").unwrap_or_default());
            let rows = if let Some(query) = binding.find("QueryDefinition") {
                let name = binding
                    .parent()
                    .and_then(|partition| partition.value("Name"))
                    .unwrap_or(position.to_string().into());
                let partition = out.define(part, Kind::Step, &name).at(query.place()).key;
                views.query(query.code(), connection, partition, out)
            } else if let Some(table) = binding.value("DbTableName") {
                let name = ObjectName::stored(binding.value("DbSchemaName").as_deref(), &table);
                Some(views.catalog.table(&connection, &name, binding.place(), out).rows)
            } else {
                facts.from_view = true;
                None
            };
            if let Some(rows) = rows {
                let evidence = Evidence::new(part, binding.place());
                out.fill_influences(&rows, part, evidence);
                rows.reads.iter().for_each(|&read| out.feeds(read, object, evidence));
                facts.others.push(rows);
            }
        }
        facts
    }

    /// The column that a binding names, in each of the group's sources.
    fn columns(&self, binding: Node, out: &mut Fragment) -> Vec<RowColumn> {
        if let Some(table) =
            binding.value("TableID").and_then(|id| self.views.table(self.cube, &id)).filter(|_| self.from_view)
        {
            out.feeds(table.key, self.object, Evidence::new(self.part, binding.place()));
        }
        let Some((column, name)) = self.views.column(self.cube, binding, out) else { return Vec::new() };
        let others = self.others.iter().filter_map(|rows| rows.required(name, binding.place(), out));
        others.chain(self.from_view.then(|| RowColumn::of(name, column.key))).collect()
    }
}

fn bind_group(group: Node, facts: &Facts, roles: &Named<&Bound>, cube: &mut Cube, out: &mut Fragment) {
    for (position, measure) in group.all("Measures/Measure").into_iter().enumerate() {
        let (key, name) = define(measure, facts.part, Kind::Measure, out);
        let function = measure.value("AggregateFunction").unwrap_or("Sum".into());
        out.element(key).map(|draft| draft.position(position).detail("aggregation", function));
        cube.measures.insert(&name, Member { key, object: facts.object });
        let Some(binding) = measure.find("Source/Source") else { continue };
        for mut column in facts.columns(binding, out) {
            column.sources.iter_mut().for_each(|source| *source = source.through(Role::Aggregation));
            out.fill_member(&column, key, Evidence::new(facts.part, binding.place()));
        }
    }
    for usage in group.all("Dimensions/Dimension") {
        let dimension = usage.value("CubeDimensionID").and_then(|id| roles.get(&id));
        let is_direct =
            usage.attribute("type").is_none_or(|kind| kind.contains("Regular") || kind.contains("Degenerate"));
        for attribute in usage
            .all("Attributes/Attribute")
            .into_iter()
            .filter(|one| one.value("Type").is_some_and(|kind| kind == "Granularity"))
        {
            let evidence = Evidence::new(facts.part, attribute.place());
            let mut keys: Vec<Key> = Vec::new();
            keys.extend(
                dimension.and_then(|one| one.attributes.get(&attribute.value("AttributeID")?)).map(|member| member.key),
            );
            for binding in attribute.all("KeyColumns/KeyColumn/Source").into_iter().filter(|_| is_direct) {
                keys.extend(
                    facts.columns(binding, out).iter().flat_map(|column| &column.sources).map(|source| source.key),
                );
            }
            keys.into_iter().for_each(|key| out.influences(key, Role::Join, facts.part, evidence));
        }
    }
}
