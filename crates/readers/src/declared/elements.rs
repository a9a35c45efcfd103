//! The elements of a description, and what they read from databases and files.

use lineal_model::{
    Connection, Document, Evidence, Fragment, Key, Kind, Level, ObjectName, Rowset, Snippet, same_name,
};
use lineal_sql::Embedded;

use super::INVALID;
use super::description::{Description, Element};
use crate::connection_string::mapped;
use crate::format::Estate;

pub fn bind(document: &Document, description: &Description, estate: &Estate, out: &mut Fragment) {
    let mut defined = Vec::new();
    description.elements.iter().for_each(|element| define(element, None, 0, document, &mut defined, out));
    for &(element, key, kind) in &defined {
        let evidence = Evidence::new(key, element.name.place(document));
        let mut connection = Connection::default();
        if let Some(name) = &element.connection {
            let is_it = |(other, _, kind): &&(&Element, Key, Kind)| {
                *kind == Kind::Connection && same_name(other.name.value(), name.value())
            };
            let Some((own, source, _)) = defined.iter().find(is_it) else {
                out.report(INVALID.at(name.place(document), format!("The file has no connection {}.", name.value())));
                continue;
            };
            connection =
                Connection::new(own.dialect.unwrap_or_default(), own.server.as_deref(), own.database.as_deref());
            connection = mapped(connection, estate.mappings.connection(name.value()));
            (kind.level() == Level::Object).then(|| out.feeds(*source, key, evidence.at(name.place(document))));
        }
        if let Some(rows) = rows(element, key, connection, document, estate, out).filter(|_| !kind.is_process()) {
            fill(element, (key, kind), &rows, evidence, document, out);
        }
    }
}

fn define<'a>(
    element: &'a Element,
    parent: Option<(Key, Kind)>,
    position: usize,
    document: &Document,
    defined: &mut Vec<(&'a Element, Key, Kind)>,
    out: &mut Fragment,
) {
    let kind = element.kind_under(parent.map(|parent| parent.1));
    let draft = out.define(parent.map_or(Key::ROOT, |parent| parent.0), kind, element.name.value());
    draft.at(element.name.place(document)).typed(element.data_type.as_deref()).position(position);
    let text = |text: &'a Option<super::description::Text>| text.as_ref().map(|text| text.value());
    let own = [
        ("description", element.description.as_deref()),
        ("server", element.server.as_deref()),
        ("database", element.database.as_deref()),
        ("query", text(&element.sql)),
        ("file", text(&element.file)),
    ];
    let stated = element.details.iter().map(|(name, value)| (name.as_str(), Some(value.as_str())));
    let key = own
        .into_iter()
        .chain(stated)
        .fold(draft, |draft, (name, value)| draft.detail(name, value.unwrap_or_default()))
        .key;
    defined.push((element, key, kind));
    for (position, inner) in element.contains.iter().enumerate() {
        define(inner, Some((key, kind)), position, document, defined, out);
    }
}

fn rows(
    element: &Element,
    key: Key,
    connection: Connection,
    document: &Document,
    estate: &Estate,
    out: &mut Fragment,
) -> Option<Rowset> {
    if let Some(sql) = &element.sql {
        let code = Snippet::decoded(sql.value(), document, sql.place(document).span.range());
        estate.catalog.run(&Embedded::new(code, connection, key), out).into_iter().next()
    } else if let Some(table) = &element.table {
        Some(estate.catalog.table(&connection, &ObjectName::parse(table.value()), table.place(document), out).rows)
    } else {
        Some(Rowset::unknown(estate.catalog.directory().file(element.file.as_ref()?.value(), out).key))
    }
}

/// A member that states no source takes the column of its name. With no member listed, each column gives one.
fn fill(
    element: &Element,
    (key, kind): (Key, Kind),
    rows: &Rowset,
    evidence: Evidence,
    document: &Document,
    out: &mut Fragment,
) {
    out.fill_object(rows, key, evidence);
    let members: Vec<&Element> =
        element.contains.iter().filter(|inner| inner.kind_under(Some(kind)).level() == Level::Member).collect();
    for member in members.iter().filter(|member| member.from.is_empty()) {
        let (name, place) = (member.name.value(), member.name.place(document));
        if let Some(column) = rows.required(name, place, out) {
            out.fill_member(&column, key.child(member.kind_under(Some(kind)), name), evidence.at(place));
        }
    }
    for (position, column) in
        rows.columns.iter().enumerate().filter(|(_, column)| members.is_empty() && !column.name.is_empty())
    {
        let draft = out.define(key, if kind.is_stored() { Kind::Column } else { Kind::Field }, &column.name);
        let member = draft.at(evidence.place).position(position).typed(column.data_type.clone()).key;
        out.fill_member(column, member, evidence);
    }
}
