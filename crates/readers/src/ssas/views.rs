//! Data source views: the tables, named queries and named calculations between a database and its cubes.

use lineal_model::{Connection, Evidence, Fragment, Key, Kind, ObjectName, Rowset, Snippet, Str};
use lineal_sql::{Catalog, Embedded};

use super::database::Database;
use super::{UNKNOWN, id};
use crate::connection_string::{ConnectionString, unresolved};
use crate::cubes::{Member, Named};
use crate::format::Estate;
use crate::xml::Node;

pub struct Table {
    pub key: Key,
    /// By id, each with its name in the database.
    columns: Named<(Key, Str)>,
}

pub struct Views<'a> {
    pub catalog: &'a Catalog<'a>,
    /// By the id of their data source.
    connections: Named<Connection>,
    /// Each view's id, and its tables by theirs.
    views: Vec<(String, Named<Table>)>,
}

/// Undoes the `_x0020_` escapes of XML names.
fn label(id: &str) -> String {
    let (mut pieces, mut label) = (id.split("_x"), String::new());
    label.extend(pieces.next());
    for piece in pieces {
        let escaped = piece.split_once('_').filter(|(digits, _)| digits.len() == 4);
        match escaped.and_then(|(digits, rest)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))) {
            Some((character, rest)) => label.extend(std::iter::once(character).chain(rest.chars())),
            None => label.extend(["_x", piece]),
        }
    }
    label
}

impl<'a> Views<'a> {
    pub fn bind(database: &Database, model: Key, estate: &Estate<'a>, out: &mut Fragment) -> Self {
        let mut views = Self { catalog: estate.catalog, connections: Named::default(), views: Vec::new() };
        for source in database.all("DataSource") {
            let name = source.value("Name").unwrap_or_default();
            let text = ConnectionString::parse(&source.value("ConnectionString").unwrap_or_default());
            let connection =
                text.connection(&name, &source.value("ManagedProvider").unwrap_or_default(), estate.mappings);
            if connection.database.is_none() {
                out.report(unresolved(&name, source.place()));
            }
            views.connections.insert(&id(source), connection);
        }
        for view in database.all("DataSourceView") {
            let mut tables = Named::default();
            for node in view.all("Schema/schema/element/complexType/choice/element") {
                let table_id = label(&node.attribute("name").unwrap_or_default());
                tables.insert(&table_id, views.bind_table(node, &table_id, view, model, out));
            }
            views.views.push((id(view), tables));
        }
        views
    }

    fn bind_table(&self, node: Node, id: &str, view: Node, model: Key, out: &mut Fragment) -> Table {
        let view_name = view.value("Name").unwrap_or_default();
        let name = node.attribute("FriendlyName").filter(|name| !name.is_empty()).unwrap_or(id.into());
        let identity = lineal_model::fold(&format!("{view_name}.{id}"));
        let key = out
            .define_as(model, Kind::ModelTable, &name, &identity)
            .at(node.place())
            .detail("data source view", view_name)
            .key;
        let connection =
            self.connection(&node.attribute("DataSourceID").or_else(|| view.value("DataSourceID")).unwrap_or_default());
        let rows = match node.attribute_code("QueryDefinition") {
            Some(query) => self.query(query, connection.clone(), key, out),
            None => {
                let name = ObjectName::stored(
                    node.attribute("DbSchemaName").as_deref(),
                    &node.attribute("DbTableName").unwrap_or(id.into()),
                );
                Some(self.catalog.table(&connection, &name, node.place(), out).rows)
            }
        };
        out.fill_object(rows.as_ref().unwrap_or(&Rowset::default()), key, Evidence::new(key, node.place()));

        let mut columns = Named::default();
        for (position, column) in node.all("complexType/sequence/element").into_iter().enumerate() {
            let id = label(&column.attribute("name").unwrap_or_default());
            let stored = column.attribute("DbColumnName").map_or_else(|| id.clone(), String::from);
            let expression = column.attribute_code("ComputedColumnExpression");
            let draft = out.define(key, Kind::Column, &stored).at(column.place()).position(position);
            let member = draft.detail("expression", expression.as_ref().map_or("", Snippet::text)).key;
            let filled = rows.as_ref().and_then(|rows| match &expression {
                Some(expression) => Some(self.catalog.expression(expression, &connection, key, rows, out)),
                None => rows.required(&stored, column.place(), out),
            });
            out.fill_member(&filled.unwrap_or_default(), member, Evidence::new(key, column.place()));
            columns.insert(&id, (member, stored.into()));
        }
        Table { key, columns }
    }

    pub fn connection(&self, data_source: &str) -> Connection {
        self.connections.get(data_source).cloned().unwrap_or_default()
    }

    /// The rows of a named query or of a partition's.
    pub fn query(&self, code: Snippet, connection: Connection, owner: Key, out: &mut Fragment) -> Option<Rowset> {
        self.catalog.run(&Embedded::new(code, connection, owner), out).into_iter().next()
    }

    /// A table of the view that `owner` is bound to.
    pub fn table(&self, owner: Node, table: &str) -> Option<&Table> {
        let named = owner.value("Source/DataSourceViewID");
        let views = self.views.iter().filter(|(id, _)| named.as_ref().is_none_or(|named| named == id));
        views.filter_map(|(_, tables)| tables.get(&label(table))).next()
    }

    /// The column that a `ColumnBinding` names, with its name in the database. Other bindings name none.
    pub fn column(&self, owner: Node, binding: Node, out: &mut Fragment) -> Option<(Member, &str)> {
        let (table_id, column_id) = (binding.value("TableID")?, binding.value("ColumnID")?);
        let found =
            self.table(owner, &table_id).and_then(|table| Some((table.key, table.columns.get(&label(&column_id))?)));
        if found.is_none() {
            let message = format!("The data source view has no column {}.{}.", label(&table_id), label(&column_id));
            out.report(UNKNOWN.at(binding.place(), message));
        }
        found.map(|(object, (key, name))| (Member { key: *key, object }, name.as_str()))
    }
}
