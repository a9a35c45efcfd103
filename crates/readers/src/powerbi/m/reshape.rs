//! The `Table.` functions that make tables, and that merge, expand, append, group and pivot them.

use std::rc::Rc;

use lineal_model::{Place, Role, fold};
use rustc_hash::FxHashSet;

use super::Evaluator;
use super::evaluate::{Call, MAX_ITEMS};
use super::tables::first_name;
use super::value::{Branch, Column, Constant, Data, Rest, Table, Value};

impl<'a> Evaluator<'a, '_> {
    /// The functions whose first argument is not a table.
    pub(super) fn construct(&mut self, function: &str, call: &Call<'a>) -> Option<Table<'a>> {
        let place = call.place;
        Some(match function {
            "Combine" => self.append(call.get(0).items(), place),
            "FromRecords" | "FromPartitions" => {
                self.append(call.get(usize::from(function != "FromRecords")).items(), place)
            }
            "FromRows" | "#table" => {
                let (rows, names) =
                    if function == "#table" { (call.get(1), call.get(0)) } else { (call.get(0), call.get(1)) };
                let mut cells: Vec<Value<'a>> = Vec::new();
                for row in rows.items() {
                    let row = if let Value::Many(row) = row { row } else { row };
                    let Value::List(row) = row else { return Some(self.unnamed(rows, names, place)) };
                    cells.resize(cells.len().max(row.len()), Value::Null);
                    for (any, cell) in cells.iter_mut().zip(row.iter()) {
                        *any = self.either(any, cell, place);
                    }
                }
                self.of_values(&cells, names, place)
            }
            "FromColumns" => match call.get(0) {
                Value::List(lists) => {
                    let values: Vec<_> = lists.iter().map(|list| self.element(list, place)).collect();
                    self.of_values(&values, call.get(1), place)
                }
                lists => self.unnamed(lists, call.get(1), place),
            },
            "FromList" | "FromValue" => {
                let item = self.element(call.get(0), place);
                let mut table = self.of_values(std::slice::from_ref(&item), call.get(2), place);
                table.columns.iter_mut().for_each(|column| column.value = item.clone());
                table.open = Table::with_rest(Rest::Any(item), Data::default()).open;
                table
            }
            _ => return None,
        })
    }

    /// A table of these values, which are named by position.
    fn of_values(&mut self, values: &[Value<'a>], names: &Value<'a>, place: Place) -> Table<'a> {
        let mut table = Table::default();
        let listed = names.names().unwrap_or_default();
        for at in 0..values.len().max(listed.len()) {
            let name = listed.get(at).map_or_else(|| format!("Column{}", at + 1), |name| name.text().into());
            let value = values.get(at).cloned().unwrap_or_default();
            let value = if value.constant().is_some() { self.data(&value).into() } else { value };
            if let Value::Navigator(_) = value {
                table.rows.inherit(&self.data(&value));
            }
            self.add(&mut table, &name, value, place);
        }
        let is_named =
            !listed.is_empty() || matches!(names, Value::Null) || matches!(names.constant(), Some(Constant::Number(_)));
        if is_named { table } else { Table::opaque(table.rows) }
    }

    /// A table of values whose layout is unknown.
    fn unnamed(&mut self, values: &Value<'a>, names: &Value<'a>, place: Place) -> Table<'a> {
        if let Value::Navigator(_) = values.unstaged() {
            return Rc::unwrap_or_clone(self.table(values, place));
        }
        let data = self.data(values);
        if !data.sources.is_empty() {
            self.unsupported(
                place,
                "The layout of this table depends on the data, so only the tables are traced.".into(),
            );
        }
        let columns = self.of_values(&[], names, place).columns;
        Table { columns, ..Table::opaque(data) }
    }

    /// Appends tables, matching their columns by name.
    pub(super) fn append(&mut self, values: &[Value<'a>], place: Place) -> Table<'a> {
        let tables: Vec<_> = values.iter().map(|value| self.table(value, place)).collect();
        if let [only] = &tables[..] {
            return Table::clone(only);
        }
        let mut all = Table { is_file: tables.iter().all(|table| table.is_file), ..Table::default() };
        let mut branches = Vec::new();
        for table in &tables {
            for column in &table.columns {
                if all.columns.iter().any(|own| own.name == column.name) {
                    continue;
                }
                let mut value = Value::Null;
                for other in &tables {
                    let Some(found) = self.column(other, &column.name, place) else { continue };
                    // A branch whose columns are unknown may well lack this one.
                    let is_guess = other.position(&column.name).is_none();
                    let found = if is_guess { self.data(&found.value).guessed().into() } else { found.value };
                    value = self.either(&value, &found, place);
                }
                all.columns.push(Column { name: column.name.clone(), value, place: column.place });
            }
            all.rows.inherit(&table.rows);
            all.is_renamed |= table.is_renamed;
            if let [side] = &table.open[..] {
                branches.extend(side.iter().cloned());
            } else if !table.open.is_empty() {
                branches.push(Branch { rest: Rest::Any(Value::unknown()), except: Vec::new() });
            }
        }
        self.fuel = if branches.len() > MAX_ITEMS { 0 } else { self.fuel.saturating_sub(branches.len()) };
        all.open.extend((!branches.is_empty()).then_some(branches));
        all
    }

    pub(super) fn reshape(&mut self, function: &str, mut table: Table<'a>, call: &Call<'a>) -> Option<Table<'a>> {
        let place = call.place;
        match function {
            "NestedJoin" | "FuzzyNestedJoin" | "AddJoinColumn" | "Join" | "FuzzyJoin" => {
                let other = self.table(call.get(2), place);
                let mut keys = self.criteria(&table, call.get(1), place);
                keys.add(&self.criteria(&other, call.get(3), place));
                table.rows.decided_by(&keys, Role::Join, place);
                table.rows.inherit(&other.rows);
                if !["Join", "FuzzyJoin"].contains(&function) {
                    table.put(Column::new(call.get(4).text()?, Value::Table(other), place));
                } else if !matches!(call.get(4), Value::Builtin("JoinKind.LeftAnti" | "JoinKind.LeftSemi")) {
                    for (mut side, keys) in [(table.clone(), call.get(1)), (Table::clone(&other), call.get(3))] {
                        for key in keys.names().unwrap_or_default() {
                            side.put(self.named(&side.clone(), key, &Value::Null));
                        }
                        let taken: FxHashSet<_> = table.columns.iter().map(|column| fold(&column.name)).collect();
                        side.columns.retain(|column| !taken.contains(&fold(&column.name)));
                        table.columns.extend(side.columns);
                    }
                    table.open.extend(other.open.iter().take(MAX_ITEMS.saturating_sub(table.open.len())).cloned());
                }
            }
            "ExpandTableColumn" | "ExpandRecordColumn" | "AggregateTableColumn" => {
                let nested = self.named(&table, call.get(1).code()?, &Value::Null);
                let inner = self.table(&nested.value, place);
                table.rows.inherit(&inner.rows);
                let columns = match call.get(2).names() {
                    _ if function == "AggregateTableColumn" => self.aggregated(&inner, call.get(2), place),
                    Some(names) => {
                        let renamed = call.get(3).names().unwrap_or_default();
                        let expanded = names.iter().enumerate().map(|(at, &name)| {
                            let (column, new) =
                                (self.named(&inner, name, &Value::Null), renamed.get(at).unwrap_or(&name));
                            Column::new(new.text(), column.value, name.whole())
                        });
                        expanded.collect()
                    }
                    // The names are worked out, most often as all the columns of a sample file.
                    None => {
                        table.is_renamed |= inner.is_renamed || !matches!(call.get(3), Value::Null | Value::Many(_));
                        if !inner.open.is_empty() {
                            table.open.retain(|side| side.iter().any(|branch| !matches!(branch.rest, Rest::Any(_))));
                        }
                        table.open.extend(inner.open.iter().take(MAX_ITEMS.saturating_sub(table.open.len())).cloned());
                        inner.columns.clone()
                    }
                };
                table.is_file |= inner.is_file;
                table.replace(&nested.name, columns);
            }
            "ExpandListColumn" => {
                let list = self.named(&table, call.get(1).code()?, &Value::Null);
                table.put(Column { value: self.element(&list.value, place), ..list });
            }
            "Group" | "FuzzyGroup" => {
                let group = Value::from(Table { rows: Data::default(), ..table.clone() });
                self.decide(&mut table, call.get(1), Role::Group, place);
                let keys = call.get(1).names()?.into_iter().map(|key| self.named(&table, key, &Value::Null));
                let keys = keys.collect();
                table = table.only(keys);
                for aggregate in call.get(2).lists() {
                    let value = self.apply(aggregate.items().get(1)?, vec![group.clone()], place);
                    self.add(&mut table, first_name(aggregate)?.text(), value, place);
                }
            }
            "Pivot" => {
                let mut cell = self.take(&mut table, call.get(3), place)?.through(Role::Aggregation);
                cell.add(&self.take(&mut table, call.get(2), place)?.through(Role::Condition));
                match call.get(1).names() {
                    Some(names) => {
                        names.iter().for_each(|name| table.put(Column::new(name.text(), cell.clone().into(), place)))
                    }
                    None => {
                        // The step that sets the types of a file lists all its columns.
                        if table.is_file && !table.columns.is_empty() {
                            table.open.clear();
                        }
                        table.open.extend(Table::with_rest(Rest::Any(cell.into()), Data::default()).open);
                    }
                }
            }
            "Unpivot" | "UnpivotOtherColumns" => {
                let cell = if function == "Unpivot" {
                    self.take(&mut table, call.get(1), place)?
                } else {
                    let kept = call.get(1).names()?.into_iter().map(|name| self.named(&table, name, &Value::Null));
                    let kept = table.only(kept.collect::<Vec<_>>());
                    let others = table.columns.iter().filter(|column| kept.position(&column.name).is_none());
                    let cell = self.data_of(others.map(|column| &column.value));
                    if cell.sources.is_empty() && !table.open.is_empty() && !table.rows.reads.is_empty() {
                        self.unsupported(place, "The columns that are unpivoted here are not named anywhere.".into());
                    }
                    table = kept;
                    cell
                };
                self.add(&mut table, call.get(2).text()?, Value::unknown(), place);
                self.add(&mut table, call.get(3).text()?, cell.through(Role::Transformation).into(), place);
            }
            _ => return None,
        }
        Some(table)
    }

    /// The columns of `{{column, function, new name}, …}` over a nested table.
    fn aggregated(&mut self, inner: &Table<'a>, aggregates: &Value<'a>, place: Place) -> Vec<Column<'a>> {
        let aggregate = |aggregate: &Value<'a>| {
            let [name, function, new] = aggregate.items() else { return None };
            let column = self.named(inner, name.code()?, &Value::Null);
            Some(Column::new(new.text()?, self.apply(function, vec![column.value.many()], place), place))
        };
        aggregates.lists().iter().filter_map(aggregate).collect()
    }
}
