//! What a data source reads: tables, files, custom SQL, a cube or a published data source.

use std::collections::BTreeMap;

use lineal_model::{
    Code, Connection, Evidence, Fragment, Key, Kind, Name, ObjectName, Open, Place, Platform, Role, RowColumn, Rowset,
    Snippet, Str, same_name,
};
use lineal_sql::Embedded;

use super::fields::Source;
use super::formula::{references, unbracketed};
use super::{Workbook, attribute, children};
use crate::connection_string::mapped;
use crate::cubes::Cube;
use crate::format::Estate;
use crate::xml::Node;

const OPAQUE: Code = Code::warning("unsupported-source", "State where its fields come from as declared lineage.");

/// Connections that keep the path of their file as the database's name.
const FILE_DATABASES: &[&str] = &["hyper", "dataengine", "firebird"];

pub fn bind(source: &Source, workbook: &Workbook, all: &[Workbook], estate: &Estate, out: &mut Fragment) {
    let Some(connection) = source.node.find("connection") else { return };
    match attribute(connection, "class").as_str() {
        "sqlproxy" => return published(source, connection, all, out),
        "msolap" => return cube(source, connection, estate, out),
        _ => {}
    }
    let mut relations = Relations { source, workbook, connection, estate, named: BTreeMap::new() };
    children(connection, "relation").for_each(|relation| _ = relations.read(relation, out));
    let evidence = Evidence::new(source.key, connection.place());
    relations.named.values().flatten().for_each(|rows| out.fill_object(rows, source.key, evidence));

    for (name, (relation, column, place)) in &source.stored {
        for column in relations.columns(relation, column, *place, out) {
            out.fill_member(&column, source.fields[name].key, evidence.at(*place));
        }
    }
    // Old files with one relation list its columns only as fields.
    let plain = children(source.node, "column")
        .filter(|column| column.find("calculation").is_none() && source.stored.is_empty());
    for node in plain.filter(|_| relations.named.len() == 1) {
        let name = unbracketed(&attribute(node, "name"));
        let Some(field) = source.fields.get(&name).filter(|_| !name.starts_with(':')) else { continue };
        relations
            .columns("", &name, node.place(), out)
            .iter()
            .for_each(|column| out.fill_member(column, field.key, evidence.at(node.place())));
    }
    let clauses =
        children(connection, "relation").flat_map(Node::descendants).filter(|node| node.name() == "expression");
    for expression in clauses {
        for key in references(&attribute(expression, "op"), true) {
            let columns = relations.columns(&key.owner.unwrap_or_default(), &key.name, expression.place(), out);
            for key in columns.iter().flat_map(|column| &column.sources) {
                out.influences(key.key, Role::Join, source.key, evidence.at(expression.place()).guessed(key.inferred));
            }
        }
    }
}

struct Relations<'a> {
    source: &'a Source<'a>,
    workbook: &'a Workbook<'a>,
    connection: Node<'a>,
    estate: &'a Estate<'a>,
    /// The rows of each relation by its name. A union has those of each branch.
    named: BTreeMap<Str, Vec<Rowset>>,
}

impl Relations<'_> {
    fn columns(&self, relation: &str, name: &str, place: Place, out: &mut Fragment) -> Vec<RowColumn> {
        let only = || self.named.values().next().filter(|_| self.named.len() == 1);
        match self.named.get(relation).or_else(only).map_or(&[][..], Vec::as_slice) {
            [rows] => rows.required(name, place, out).into_iter().collect(),
            // A union adds columns that name the branch.
            _ if ["Table Name", "Sheet", "Path"].contains(&name) => Vec::new(),
            branches => branches.iter().filter_map(|rows| rows.column(name, out)).collect(),
        }
    }

    /// The rows of a relation. Those that it joins are kept under their own names.
    fn read(&mut self, relation: Node, out: &mut Fragment) -> Vec<Rowset> {
        let mut inner: Vec<Rowset> = children(relation, "relation")
            .collect::<Vec<_>>()
            .into_iter()
            .flat_map(|one| self.read(one, out))
            .collect();
        let named = self.connection.all("named-connections/named-connection").into_iter();
        let own = named
            .filter(|one| one.attribute("name") == relation.attribute("connection"))
            .find_map(|one| one.find("connection"));
        let connection = own.unwrap_or(self.connection);
        let rows = match attribute(relation, "type").as_str() {
            "join" | "collection" => return inner,
            "table" => vec![self.table(relation, connection, out)],
            "text" => self.query(relation.code(), connection, out),
            "stored-proc" => self.query(
                Snippet::computed(format!("EXEC {}", attribute(relation, "stored-proc")), relation.place()),
                connection,
                out,
            ),
            "pivot" => {
                inner.iter_mut().for_each(|rows| pivot(relation, rows, out));
                inner
            }
            kind if inner.is_empty() => {
                out.report(OPAQUE.at(relation.place(), format!("A relation of the type {kind} names no table.")));
                inner
            }
            _ => inner,
        };
        self.named.insert(attribute(relation, "name").into(), rows.clone());
        rows
    }

    fn database(&self, connection: Node) -> Connection {
        let first =
            |names: &[&str]| names.iter().find_map(|name| connection.attribute(name).filter(|value| !value.is_empty()));
        let platform = ["class", "odbc-dbms-name", "odbc-driver", "dialect"]
            .iter()
            .find_map(|name| Platform::of_driver(&connection.attribute(name)?));
        let mut own = Connection::new(
            platform.unwrap_or(Platform::DuckDb),
            first(&["server", "odbc-dsn"]).as_deref(),
            first(&["dbname", "project", "service"]).as_deref(),
        );
        own.schema = first(&["schema"]).map(Str::from);
        mapped(
            own,
            self.estate.mappings.connection(&first(&["odbc-dsn"]).unwrap_or(self.source.caption.as_str().into())),
        )
    }

    fn table(&self, relation: Node, connection: Node, out: &mut Fragment) -> Rowset {
        let (class, mut name) = (attribute(connection, "class"), ObjectName::parse(&attribute(relation, "table")));
        let directory = self.estate.catalog.directory();
        let file = connection.attribute("filename").or_else(|| connection.attribute("cloudFileName"));
        let file = file.or_else(|| connection.attribute("dbname").filter(|_| FILE_DATABASES.contains(&class.as_str())));
        match (class.as_str(), file) {
            ("textscan" | "csv", _) => {
                let (folder, file) = (
                    attribute(connection, "directory"),
                    name.name.text.rsplit_once('#').map(|(stem, ending)| format!("{stem}.{ending}")),
                );
                let file = file.unwrap_or(name.name.text.into());
                Rowset::unknown(
                    directory.file(&if folder.is_empty() { file } else { format!("{folder}/{file}") }, out).key,
                )
            }
            (_, Some(file)) => Rowset::unknown(crate::workbook::sheet(directory, &file, &name.name.text, out)),
            _ => {
                // BigQuery's project and dataset share one pair of brackets.
                let both = name
                    .schema
                    .as_ref()
                    .and_then(|schema| schema.text.rsplit_once(['.', ':']))
                    .filter(|_| class == "bigquery");
                if let Some((project, dataset)) = both {
                    (name.database, name.schema) = (Some(Name::quoted(project)), Some(Name::quoted(dataset)));
                }
                self.estate.catalog.table(&self.database(connection), &name, relation.place(), out).rows
            }
        }
    }

    /// Custom SQL has its angle brackets doubled, since single ones enclose a parameter.
    fn query(&self, code: Snippet, connection: Node, out: &mut Fragment) -> Vec<Rowset> {
        let mut pieces = code.text().split("<[Parameters].");
        let (mut text, mut positional) = (String::from(pieces.next().unwrap_or_default()), Vec::new());
        for (name, rest) in pieces.map(|piece| piece.split_once('>').unwrap_or((piece, ""))) {
            let parameter =
                self.workbook.source("Parameters").and_then(|parameters| parameters.fields.get(&unbracketed(name)));
            positional.push(parameter.map(|field| lineal_model::Source::identity(field.key)).into_iter().collect());
            text.extend(["?", rest]);
        }
        let code = code.inner(text.replace("<<", "<").replace(">>", ">"), 0..code.text().len());
        let mut sets = self
            .estate
            .catalog
            .run(&Embedded { positional, ..Embedded::new(code, self.database(connection), self.source.key) }, out);
        sets.truncate(1);
        sets
    }
}

/// Adds the columns that a pivot makes of others.
fn pivot(relation: Node, rows: &mut Rowset, out: &mut Fragment) {
    for group in relation.all("groups/group") {
        let inputs = group
            .all("field")
            .into_iter()
            .filter_map(|field| rows.column(&unbracketed(&attribute(field, "name")), out));
        let sources = inputs.flat_map(|column| column.sources).collect();
        rows.columns.push(RowColumn {
            name: unbracketed(&attribute(group, "name")),
            sources,
            data_type: None,
            place: Some(group.place()),
        });
    }
    rows.columns.extend(
        relation
            .find("tag")
            .map(|tag| RowColumn { name: unbracketed(&attribute(tag, "name")), ..RowColumn::default() }),
    );
}

/// Fields of a data source that is published on a server. Its own file may have been scanned.
fn published(source: &Source, connection: Node, all: &[Workbook], out: &mut Fragment) {
    let id = attribute(connection, "dbname");
    let is_it = |other: &&Source| {
        let location = other.node.find("repository-location").map(|location| attribute(location, "id"));
        let name: String =
            other.caption.chars().filter(|next| next.is_alphanumeric() || "-_".contains(*next)).collect();
        let is_local = other.node.find("connection").is_some_and(|own| attribute(own, "class") != "sqlproxy");
        is_local
            && (location.is_some_and(|location| location == id)
                || (other.node.parent().is_none() && same_name(&name, &id)))
    };
    let evidence = Evidence::new(source.key, connection.place());
    let original = all
        .iter()
        .flat_map(|workbook| &workbook.sources)
        .filter(is_it)
        .min_by_key(|other| other.node.parent().is_some());
    let key = original.map(|original| original.key).unwrap_or_else(|| {
        let server = out.mention(Key::ROOT, Kind::Platform, "Tableau Server").key;
        out.mention(server, Kind::Dataset, &id).key
    });
    out.feeds(key, source.key, evidence);
    for (name, field) in &source.fields {
        let sources = match original {
            Some(original) => {
                original.fields.get(name).map(|theirs| lineal_model::Source::identity(theirs.key)).into_iter().collect()
            }
            None if source.stored.contains_key(name) => {
                Open { objects: vec![(key, Kind::Field)], ..Open::default() }.sources(&field.caption, out)
            }
            None => Vec::new(),
        };
        sources.into_iter().for_each(|from| out.derives(from, field.key, evidence));
    }
}

/// Fields of an Analysis Services cube, which go by their unique names in it.
fn cube(source: &Source, connection: Node, estate: &Estate, out: &mut Fragment) {
    let (database, name) = (attribute(connection, "dbname"), unbracketed(&attribute(connection, "tablename")));
    let found = estate.cubes.find(Some(&database), &name, estate.mappings);
    let (cube, guessed) = found
        .map_or_else(|| (Cube::unknown(Some(&database), &name, out), false), |(cube, guessed)| (cube.clone(), guessed));
    for node in children(source.node, "column").filter(|column| column.find("calculation").is_none()) {
        let (written, evidence) = (attribute(node, "name"), Evidence::new(source.key, node.place()).guessed(guessed));
        let ObjectName { database, schema, name, .. } = ObjectName::parse(&written);
        let members = match (database, schema) {
            (None, Some(first)) if same_name(&first.text, "measures") => {
                cube.measure(&name.text, out).into_iter().collect()
            }
            (None, Some(dimension)) => cube.attributes(&dimension.text, &[&name.text], out).unwrap_or_default(),
            (Some(dimension), Some(hierarchy)) => {
                cube.attributes(&dimension.text, &[&hierarchy.text, &name.text], out).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        for (member, field) in members.into_iter().zip(source.fields.get(&name.text)) {
            out.derives(lineal_model::Source::identity(member.key), field.key, evidence);
            out.feeds(member.object, source.key, evidence);
        }
    }
}
