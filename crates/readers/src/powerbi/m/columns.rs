//! Finding a column, a field or an item in a value.

use std::rc::Rc;

use lineal_model::{Connection, Kind, ObjectName, Open, Place, Platform, Role, same_name};

use super::value::{Branch, Column, Constant, Data, Origin, Rest, Table, Value};
use super::{Evaluator, UNKNOWN};

impl<'a> Evaluator<'a, '_> {
    /// A value taken as a table, or as the record that is one row of it.
    pub(super) fn table(&mut self, value: &Value<'a>, place: Place) -> Rc<Table<'a>> {
        match value.unstaged() {
            Value::Table(table) | Value::Record(table) => table.clone(),
            Value::Navigator(navigator) => Rc::new(self.open(navigator)),
            Value::Many(item) => self.bounded(1, |this| this.table(item, place)),
            Value::Unlisted(origin, name) => Rc::new(match &origin.database {
                Some(connection) if has_foreign_keys(connection) => {
                    let mut table = self.database_table(connection, &related_name(name), place);
                    for branch in table.open.iter_mut().flatten() {
                        if let Rest::Of(origin) = &mut branch.rest {
                            Rc::make_mut(origin).inferred = true;
                        }
                    }
                    table
                }
                Some(_) => self.parts_of(value),
                None => {
                    Table::of(Origin { prefix: format!("{}{name}.", origin.prefix).into(), ..Origin::clone(origin) })
                }
            }),
            _ => Rc::new(self.parts_of(value)),
        }
    }

    /// A table whose every column is cut out of this value, as with JSON that a column holds.
    fn parts_of(&mut self, value: &Value<'a>) -> Table<'a> {
        let data = self.data(value).through(Role::Transformation);
        Table::with_rest(Rest::Any(data.clone().into()), Data { sources: Vec::new(), ..data })
    }

    /// The value as a table, unless it is something else or can still be navigated.
    pub(super) fn settled_table(&mut self, value: &Value<'a>, place: Place) -> Option<Rc<Table<'a>>> {
        match value {
            Value::Navigator(navigator) if !navigator.is_table() => None,
            Value::Table(_) | Value::Navigator(_) => Some(self.table(value, place)),
            _ => None,
        }
    }

    /// The column with this name, listed or not.
    pub(super) fn column(&mut self, table: &Table<'a>, name: &str, place: Place) -> Option<Column<'a>> {
        if let Some(at) = table.position(name) {
            return Some(table.columns[at].clone());
        }
        let letters = |name: &str| name.to_lowercase().replace(|one: char| !one.is_alphanumeric(), "");
        if table.is_renamed
            && let Some(column) = table.columns.iter().find(|one| letters(&one.name) == letters(name))
        {
            return Some(Column {
                name: name.into(),
                value: self.data(&column.value).guessed().into(),
                place: column.place,
            });
        }
        let admits = |branch: &&Branch| !branch.except.iter().any(|dropped| same_name(dropped, name));
        let mut sides = table.open.iter().filter(|side| side.iter().any(|branch| admits(&branch)));
        let (Some(side), rival) = (sides.next(), sides.next()) else {
            let (connection, related) = (table.database.as_ref()?, related_name(name));
            self.estate.catalog.directory().find(connection, &related, Kind::Table, place, self.out)?;
            return Some(Column::new(name, self.database_table(connection, &related, place).into(), place));
        };
        if rival.is_some() {
            let object = |branch: &Branch| {
                if let Rest::Of(origin) = &branch.rest { Some((origin.object, origin.kind)) } else { None }
            };
            let open = |side: &Vec<Branch>| Open {
                objects: side.iter().filter(admits).filter_map(object).collect(),
                ..Open::default()
            };
            let sides: Vec<Open> = [side].into_iter().chain(rival).chain(sides).map(open).collect();
            let source = self.out.one_of(&sides.iter().collect::<Vec<_>>(), name, place);
            return Some(Column::new(name, Data::of(source).into(), place));
        }
        let mut found = None;
        for branch in side.iter().filter(admits) {
            let value = match &branch.rest {
                Rest::Of(origin) => Value::Unlisted(origin.clone(), name.into()),
                Rest::Any(value) => value.clone(),
                Rest::Cells(query) => match query.column(name, None, self.out) {
                    Some(column) => Data { sources: column.sources, ..Data::default() }.into(),
                    None => continue,
                },
                Rest::Query(holder, inner) => match self.bounded(1, |this| this.column(inner, name, place)) {
                    Some(column) => Value::Staged(*holder, Rc::new(column)),
                    None => continue,
                },
            };
            found = Some(self.either(&found.unwrap_or_default(), &value, place));
        }
        let value = if table.is_renamed { self.data(&found?).guessed().into() } else { found? };
        Some(Column { name: name.into(), value, place: None })
    }

    /// A column that `place` relies on: if there is none, that is reported.
    pub(super) fn required(&mut self, table: &Table<'a>, name: &str, place: Place) -> Option<Column<'a>> {
        let column = self.column(table, name, place);
        if column.is_none() && self.fuel > 0 {
            self.out.report(UNKNOWN.at(place, format!("What is read here has no column {name}.")).about(self.owner));
        }
        column
    }

    /// `of[name]`.
    pub(super) fn field(&mut self, of: &Value<'a>, name: &str, is_optional: bool, place: Place) -> Value<'a> {
        if let Value::Navigator(navigator) = of.unstaged()
            && let Some(inside) = navigator.field(name)
        {
            return inside;
        }
        let table = self.table(of, place);
        let column = if is_optional { self.column(&table, name, place) } else { self.required(&table, name, place) };
        let Some(Column { mut value, .. }) = column else { return Value::unknown() };
        let is_plain = table.rows.reads.is_empty() && table.rows.influences.is_empty();
        if !is_plain && matches!(value.unstaged(), Value::Scalar(_) | Value::Unlisted(..)) {
            let mut data = self.data(&value);
            data.inherit(&table.rows);
            value = data.into();
        }
        if matches!(of.unstaged(), Value::Table(_) | Value::Navigator(_)) { value.many() } else { value }
    }

    /// `of{key}`.
    pub(super) fn item(&mut self, of: &Value<'a>, key: &Value<'a>, place: Place) -> Value<'a> {
        match (of.unstaged(), key.constant()) {
            (Value::List(items), Some(&Constant::Number(at))) => items.get(at as usize).cloned().unwrap_or_default(),
            (Value::Navigator(navigator), _) if !navigator.is_table() => self.pick(navigator, key, place),
            (Value::Table(_) | Value::Navigator(_), _) => {
                let mut row = Rc::unwrap_or_clone(self.table(of, place));
                let mut keys = self.data(key);
                if let Value::Record(fields) = key {
                    for field in &fields.columns {
                        let own = self.required(&row, &field.name, place).unwrap_or_default();
                        keys.add(&self.data(&own.value));
                    }
                }
                row.rows.decided_by(&keys, Role::Join, place);
                Value::Record(Rc::new(row))
            }
            _ => self.element(of, place),
        }
    }
}

/// Whether the connector adds a column for each foreign key. Elsewhere a column that is expanded holds a structure.
fn has_foreign_keys(connection: &Connection) -> bool {
    matches!(connection.platform, Platform::TSql | Platform::Postgres | Platform::MySql | Platform::Oracle)
}

/// The table behind a foreign key's column, which is named `Table`, `schema.Table` or `Table(Key)`.
fn related_name(column: &str) -> ObjectName {
    let name = column.split('(').next().unwrap_or(column);
    name.split_once('.')
        .map_or_else(|| ObjectName::stored(None, name), |(schema, name)| ObjectName::stored(Some(schema), name))
}
