//! The elements and edges of a model.

use lineal_model::{Code, Document, Draft, Evidence, Fragment, Key, Kind, Place, Role, Source, Str, same_name};

use super::{Filling, Label, Measure, Model, Partition, Table};
use crate::cubes::{Cube, Dimension, Member};
use crate::format::Estate;
use crate::powerbi::dax::{Formula, Names, Value};
use crate::powerbi::m::Evaluator;

const UNKNOWN: Code = Code::warning("unknown-column", "Correct the model, or restore what it refers to.");

/// A model with its place in the project.
pub struct Bound<'a> {
    pub model: &'a Model,
    pub document: &'a Document,
    /// Its name, and more if another model has that too.
    pub identity: &'a str,
}

fn define<'f>(parent: Key, kind: Kind, label: &Label, out: &'f mut Fragment) -> &'f mut Draft {
    let draft = out.define(parent, kind, &label.name).at(label.place).detail("description", &label.description);
    draft.detail("folder", label.folder.as_str()).detail("hidden", if label.is_hidden { "true" } else { "" })
}

impl<'a> Bound<'a> {
    fn key(&self) -> Key {
        Key::ROOT.child_exact(Kind::Model, self.identity)
    }

    fn tables(&self) -> impl Iterator<Item = &'a Table> + use<'a> {
        self.model.tables.iter().filter(|table| !table.is_automatic())
    }

    /// The model as formulas, reports and queries see it.
    pub fn cube(&self) -> Cube {
        let names = std::iter::once(&self.model.name).chain(&self.model.aliases);
        let mut cube = Cube::new(names.cloned().collect(), Vec::new());
        for table in self.tables() {
            let object = self.key().child(Kind::ModelTable, &table.name);
            let member = |kind, name: &str| Member { key: object.child(kind, name), object };
            let mut dimension = Dimension { object: Some(object), ..Dimension::default() };
            for column in &table.columns {
                dimension.add_column(&column.label.name, member(Kind::Column, &column.label.name));
            }
            for (label, levels) in &table.hierarchies {
                let level = |(name, column): &(Str, Str)| Some((name.clone(), *dimension.attributes.get(column)?));
                let levels = levels.iter().filter_map(level).collect();
                dimension.hierarchies.insert(&label.name, levels);
            }
            for Measure { label: Label { name, .. }, kpi, .. } in &table.measures {
                cube.measures.insert(name, member(Kind::Measure, name));
                if !kpi.is_empty() {
                    cube.kpis.insert(name, member(Kind::Kpi, name));
                    for part in ["Goal", "Status", "Trend"] {
                        cube.measures.insert(&format!("_{name} {part}"), member(Kind::Kpi, name));
                    }
                }
            }
            cube.dimensions.insert(&table.name, dimension);
        }
        // A use of an automatic calendar is a use of the date column that it was made for.
        for calendar in self.model.tables.iter().filter(|table| table.is_automatic()) {
            let link = self.model.relationships.iter().find(|link| link.to.0 == calendar.name);
            let Some(date) = link.and_then(|link| column(&cube, &link.from)) else { continue };
            let mut dimension = Dimension { object: Some(date.object), ..Dimension::default() };
            calendar.columns.iter().for_each(|column| dimension.add_column(&column.label.name, date));
            cube.dimensions.insert(&calendar.name, dimension);
        }
        cube
    }

    pub fn bind(&self, cube: &Cube, estate: &Estate, out: &mut Fragment) {
        let draft = out.define_as(Key::ROOT, Kind::Model, &self.model.name, self.identity).at(self.document.whole());
        let key = draft.detail("tool", "Tabular model").detail("description", &self.model.description).key;
        let names = Names { functions: &self.model.functions, ..Names::of(cube) };
        for table in self.tables() {
            let code = table.partitions.first().and_then(Partition::code).map_or("", |code| code.text().trim());
            let object = define(key, Kind::ModelTable, &table.label, out).detail("expression", code).key;
            bind_members(table, object, names, out);
        }
        self.bind_relationships(cube, out);
        self.bind_permissions(names, out);
        let mut evaluator = Evaluator::new(self.model, key, estate, out);
        evaluator.bind_queries();
        for table in self.tables() {
            bind_partitions(table, key.child(Kind::ModelTable, &table.name), names, &mut evaluator);
        }
    }

    /// Both keys decide the rows that are seen of the table which is filtered.
    fn bind_relationships(&self, cube: &Cube, out: &mut Fragment) {
        for link in &self.model.relationships {
            let ends = [&link.from, &link.to].map(|end| {
                let found = column(cube, end);
                if found.is_none() {
                    out.report(UNKNOWN.at(
                        link.place,
                        format!("A relationship uses {}[{}], which the model does not have.", end.0, end.1),
                    ));
                }
                found
            });
            let [Some(from), Some(to)] = ends else { continue };
            for filtered in
                [Some(from.object), link.is_mutual.then_some(to.object)].into_iter().flatten().filter(|_| from != to)
            {
                for key in [from.key, to.key] {
                    out.influences(key, Role::Join, filtered, Evidence::new(filtered, link.place));
                }
            }
        }
    }

    fn bind_permissions(&self, names: Names, out: &mut Fragment) {
        for permission in &self.model.permissions {
            let code = &permission.filter.code;
            let Some(table) = names.model.dimensions.get(&permission.table).and_then(|table| table.object) else {
                out.report(UNKNOWN.at(
                    code.whole(),
                    format!(
                        "The role {} filters {}, which the model does not have.",
                        permission.role, permission.table
                    ),
                ));
                continue;
            };
            let draft = out.define(table, Kind::Filter, &permission.role).at(code.whole());
            let role = draft.detail("type", "role").detail("expression", code.text().trim()).key;
            let mut rows = Value::default();
            rows.decided_by(
                &names.evaluate(&permission.filter, role, Some(&permission.table), true, out),
                Role::Filter,
            );
            rows.reads.clear();
            rows.fill_rows(table, table, Evidence::new(role, code.whole()), out);
        }
    }
}

fn column(cube: &Cube, (table, name): &(Str, Str)) -> Option<Member> {
    cube.dimensions.get(table)?.attributes.get(name).copied()
}

/// Defines the columns, measures and hierarchies of a table, with the edges that their formulas give.
fn bind_members(table: &Table, object: Key, names: Names, out: &mut Fragment) {
    let compute = |formula: &Formula, member: Key, has_row: bool, out: &mut Fragment| {
        let value = names.evaluate(formula, member, Some(&table.name), has_row, out);
        value.fill(member, object, Evidence::new(member, formula.code.whole()), out);
    };
    let depend = |name: &Str, role: Role, target: Key, place: Place, out: &mut Fragment| match column(
        names.model,
        &(table.name.clone(), name.clone()),
    ) {
        Some(member) => out.influences(member.key, role, target, Evidence::new(target, place)),
        None => out.report(UNKNOWN.at(place, format!("The table {} has no column {name}.", table.name)).about(target)),
    };
    for (position, column) in table.columns.iter().enumerate() {
        let draft = define(object, Kind::Column, &column.label, out).position(position).typed(column.data_type.clone());
        let member = draft.key;
        if let Filling::Formula(formula) = &column.filling {
            draft.detail("expression", formula.code.text().trim());
            compute(formula, member, true, out);
        }
        column.sort_by.iter().for_each(|name| depend(name, Role::Sort, member, column.label.place, out));
        for name in &column.grouped_by {
            depend(name, Role::Group, member, column.label.place, out);
        }
    }
    let measures =
        table.measures.iter().map(|measure| (measure, false)).chain(table.items.iter().map(|item| (item, true)));
    for (position, (measure, is_item)) in measures.enumerate() {
        let draft = define(object, Kind::Measure, &measure.label, out).position(table.columns.len() + position);
        let member = draft.detail("type", if is_item { "calculation item" } else { "" }).key;
        if let Some(formula) = &measure.formula {
            draft.detail("expression", formula.code.text().trim());
            compute(formula, member, false, out);
        }
        for formula in &measure.dressing {
            let mut rows = Value::default();
            rows.decided_by(&names.evaluate(formula, object, Some(&table.name), false, out), Role::Filter);
            rows.fill_rows(member, object, Evidence::new(member, formula.code.whole()), out);
        }
        if !measure.kpi.is_empty() {
            let kpi = out.define(object, Kind::Kpi, &measure.label.name).at(measure.label.place).key;
            out.derives(Source::identity(member), kpi, Evidence::new(kpi, measure.label.place));
            measure.kpi.iter().for_each(|formula| compute(formula, kpi, false, out));
        }
        // A report applies an item by showing or filtering the column that names it.
        if let Some(chooser) = table.column_from("Name").filter(|_| is_item) {
            let evidence = Evidence::new(member, measure.label.place);
            out.derives(Source::new(member, Role::Transformation), object.child(Kind::Column, &chooser.name), evidence);
        }
    }
    for (label, levels) in &table.hierarchies {
        let hierarchy = define(object, Kind::Hierarchy, label, out).key;
        levels.iter().for_each(|(_, column)| depend(column, Role::Group, hierarchy, label.place, out));
    }
}

/// Fills the data columns of a table from each of its partitions.
fn bind_partitions<'a>(table: &'a Table, object: Key, names: Names, evaluator: &mut Evaluator<'a, '_>) {
    let data = table.columns.iter().filter_map(|column| match &column.filling {
        Filling::Source(source) => {
            Some(((source.as_str(), column.label.place), object.child(Kind::Column, &column.label.name)))
        }
        Filling::Formula(_) => None,
    });
    let (wanted, members): (Vec<(&str, Place)>, Vec<Key>) = data.unzip();
    for partition in &table.partitions {
        let evidence = Evidence::new(object, partition.place());
        if let Partition::Dax(formula) = partition {
            let value = names.evaluate(formula, object, None, false, evaluator.out);
            value.fill_rows(object, object, evidence, evaluator.out);
            for (&(source, place), &member) in wanted.iter().zip(&members) {
                fill_calculated(&value, source, member, evidence, place, evaluator.out);
            }
            continue;
        }
        let (rows, columns) = evaluator.partition(table, partition, &wanted);
        evaluator.out.fill_object(&rows, object, evidence);
        for (column, &member) in columns.iter().zip(&members) {
            column.iter().for_each(|column| evaluator.out.fill_member(column, member, evidence));
        }
    }
}

/// Fills a column of a calculated table, whose source is spelt `[Name]` or `Table[Name]`.
fn fill_calculated(rows: &Value, source: &str, member: Key, evidence: Evidence, place: Place, out: &mut Fragment) {
    let (table, name) = source.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or(("", source));
    let (table, name) = (table.trim_matches('\''), name.replace("]]", "]"));
    let named = || rows.columns.iter().filter(|column| column.is(None, &name));
    let exact = named().find(|column| same_name(column.table.as_deref().unwrap_or_default(), table));
    // A column that is only renamed keeps the name of the one that it comes from.
    let only = || rows.columns.first().filter(|_| rows.columns.len() == 1);
    match exact.or_else(|| named().next()).or_else(only) {
        Some(column) => column.sources.iter().for_each(|&(source, at)| out.derives(source, member, evidence.at(at))),
        None if rows.columns.is_empty() => {}
        None => out.report(UNKNOWN.at(place, format!("The table's formula gives no column {source}.")).about(member)),
    }
}
