//! The `Table.` functions that keep, drop, rename and compute columns, and those that choose rows.

use std::rc::Rc;

use lineal_model::{Place, Role, Snippet};

use super::Evaluator;
use super::evaluate::{Call, MAX_COLUMNS, text};
use super::value::{Column, Data, Rest, Table, Value};

/// Functions that give their table back with the same columns and no new dependence.
const UNCHANGED: &[&str] = &[
    "AddKey",
    "AlternateRows",
    "Buffer",
    "FillDown",
    "FillUp",
    "InsertRows",
    "Range",
    "RemoveRows",
    "RemoveRowsWithErrors",
    "ReorderColumns",
    "Repeat",
    "ReplaceErrorValues",
    "ReplaceKeys",
    "ReplaceMatchingRows",
    "ReplaceRelationshipIdentity",
    "ReplaceRows",
    "ReverseRows",
    "SelectRowsWithErrors",
    "StopFolding",
    "ConformToPageReader",
    "WithErrorContext",
    "ReplacePartitionKey",
];

impl<'a> Evaluator<'a, '_> {
    /// Calls `Table.<function>`. `None` if it is unknown, or if the names that it is given are.
    pub(super) fn table_function(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let place = call.place;
        if let Value::Navigator(navigator) = call.get(0)
            && !navigator.is_table()
            && let Some(narrowed) = self.narrow(navigator, function, call)
        {
            return Some(narrowed);
        } else if let Some(made) = self.construct(function, call) {
            return Some(made.into());
        }
        let input = self.table(call.get(0), place);
        let width = input.columns.len();
        self.fuel = if width > MAX_COLUMNS { 0 } else { self.fuel.saturating_sub(width / 16) };
        let mut table = Table::clone(&input);
        let row = Value::Record(Rc::new(Table { rows: Data::default(), ..table.clone() }));
        match function {
            _ if UNCHANGED.contains(&function) => {}
            "SelectRows" | "FirstN" | "LastN" | "Skip" | "RemoveFirstN" | "RemoveLastN" | "FindText" => {
                let condition = self.for_row(call.get(1), &row, place);
                table.rows.decided_by(&self.data(&condition), Role::Filter, place);
            }
            "RemoveMatchingRows" => self.decide(&mut table, call.get(2), Role::Filter, place),
            "Distinct" => self.decide(&mut table, call.get(1), Role::Group, place),
            "Sort" | "MaxN" | "MinN" => self.decide(&mut table, call.get(1), Role::Sort, place),
            "Max" | "Min" | "First" | "Last" | "SingleRow" | "FirstValue" => {
                if function.starts_with('M') {
                    self.decide(&mut table, call.get(1), Role::Sort, place);
                } else if function == "FirstValue" {
                    table.columns.truncate(1);
                }
                let row = Value::Record(Rc::new(table));
                return Some(if function == "FirstValue" { self.data(&row).into() } else { row });
            }
            "RowCount" | "IsEmpty" | "ApproximateRowCount" | "ColumnCount" | "HasColumns" | "IsDistinct" | "Keys" => {
                return Some(table.rows.into());
            }
            "MatchesAnyRows" | "MatchesAllRows" | "Contains" | "ContainsAny" | "PositionOf" => {
                let condition = self.for_row(call.get(1), &row, place);
                table.rows.add(&self.data(&condition).through(Role::Condition));
                return Some(table.rows.into());
            }
            "Column" => return Some(self.field(call.get(0), call.get(1).text()?, false, place)),
            "ColumnNames" if table.open.is_empty() => {
                return Some(Value::List(
                    table.columns.iter().map(|one| text(&one.name, Data::default(), place)).collect(),
                ));
            }
            "ColumnNames" | "ColumnsOfType" => return Some(Value::unknown().many()),
            "Schema" | "Profile" => table = Table::opaque(table.rows),
            "ToRecords" => return Some(Value::Record(input).many()),
            "ToList" => return Some(Value::from(self.data(&Value::Record(input))).many()),
            "ToRows" | "ToColumns" if table.open.is_empty() => {
                let values = table.columns.iter().map(|one| self.field(call.get(0), &one.name, true, place));
                let values = Value::List(values.collect());
                return Some(if function == "ToRows" { values.many() } else { values });
            }
            "TransformRows" => return Some(self.apply(call.get(1), vec![Value::Record(input)], place).many()),
            "Split" | "SplitAt" | "Partition" => return Some(Value::Table(input).many()),
            "SelectColumns" => {
                // With names that are worked out from the data, any column may be among them.
                let Some(names) = call.get(1).names() else { return Some(table.into()) };
                let columns = names.into_iter().map(|name| self.named(&input, name, call.get(2)));
                table = input.only(columns.collect());
            }
            "RemoveColumns" => {
                for name in call.get(1).names().unwrap_or_default() {
                    self.named(&input, name, call.get(2));
                    table.replace(name.text(), Vec::new());
                }
            }
            "RenameColumns" => self.rename(&mut table, call),
            "TransformColumnNames" | "PrefixColumns" => {
                table.is_renamed |= !table.open.is_empty();
                for column in &mut table.columns {
                    let renamed = match call.get(1).text() {
                        Some(prefix) => text(&format!("{prefix}.{}", column.name), Data::default(), place),
                        None => self.apply(call.get(1), vec![text(&column.name, Data::default(), place)], place),
                    };
                    match renamed.text() {
                        Some(name) => column.name = name.into(),
                        None => table.is_renamed = true,
                    }
                }
            }
            "TransformColumnTypes" => {
                for name in call.get(1).lists().iter().filter_map(first_name) {
                    let column = self.named(&input, name, &Value::Null);
                    table.put(Column { place: column.place.or(Some(name.whole())), ..column });
                }
            }
            "TransformColumns" => {
                for change in call.get(1).lists() {
                    let (Some(name), Some(function)) = (first_name(change), change.items().get(1)) else { continue };
                    let column = self.named(&input, name, call.get(3));
                    let value = self.apply(function, vec![column.value], place);
                    table.put(Column::new(&column.name, value, place));
                }
            }
            "ReplaceValue" => {
                let (old, new) = (self.for_row(call.get(1), &row, place), self.for_row(call.get(2), &row, place));
                for name in call.get(4).names().unwrap_or_default() {
                    let column = self.named(&input, name, &Value::Null);
                    let value = self.apply(call.get(3), vec![column.value, old.clone(), new.clone()], place);
                    table.put(Column::new(&column.name, value, place));
                }
            }
            "AddColumn" => {
                let value = self.apply(call.get(2), vec![row], place);
                match call.get(1).text() {
                    Some(name) => self.add(&mut table, name, value, place),
                    // Its name is worked out, so it is whichever column is asked for and not listed.
                    None if table.open.is_empty() => {
                        table.open =
                            Table::with_rest(Rest::Any(self.data(&value).guessed().into()), Data::default()).open
                    }
                    None => {}
                }
            }
            "AddIndexColumn" => self.add(&mut table, call.get(1).text()?, Value::unknown(), place),
            "AddRankColumn" => {
                let rank = self.criteria(&input, call.get(2), place).through(Role::Window);
                self.add(&mut table, call.get(1).text()?, rank.into(), place);
            }
            "DuplicateColumn" | "AddFuzzyClusterColumn" => {
                let column = self.named(&input, call.get(1).code()?, &Value::Null);
                self.add(&mut table, call.get(2).text()?, column.value, place);
            }
            "CombineColumns" => {
                let data = self.take(&mut table, call.get(1), place)?.through(Role::Transformation);
                self.add(&mut table, call.get(3).text()?, data.into(), place);
            }
            "CombineColumnsToRecord" => {
                let fields = call.get(2).names()?.into_iter().map(|name| self.named(&input, name, &Value::Null));
                let record = Value::Record(Rc::new(input.only(fields.collect())));
                call.get(2).names()?.iter().for_each(|name| table.replace(name.text(), Vec::new()));
                self.add(&mut table, call.get(1).text()?, record, place);
            }
            "SplitColumn" => {
                let name = call.get(1).code()?;
                let whole = self.named(&input, name, &Value::Null);
                let part = Value::from(self.data(&whole.value).through(Role::Transformation));
                let names: Vec<String> = match call.get(3).names().filter(|names| !names.is_empty()) {
                    Some(names) => names.iter().map(|name| name.text().into()).collect(),
                    None => (1..=20).map(|number| format!("{}.{number}", name.text())).collect(),
                };
                table.replace(name.text(), names.iter().map(|name| Column::new(name, part.clone(), place)).collect());
            }
            "PromoteHeaders" | "DemoteHeaders" | "Transpose" => table = self.reheaded(table, function, place),
            _ => return self.reshape(function, table, call).map(Value::from),
        }
        Some(table.into())
    }

    /// What an argument is for one row: a function is applied to it, and anything else is the same for all.
    fn for_row(&mut self, argument: &Value<'a>, row: &Value<'a>, place: Place) -> Value<'a> {
        if argument.is_function() { self.apply(argument, vec![row.clone()], place) } else { argument.clone() }
    }

    /// The column that a step names. Its absence is reported, unless `missing` says what to do about it.
    pub(super) fn named(&mut self, table: &Table<'a>, name: &Snippet, missing: &Value<'a>) -> Column<'a> {
        let found = match missing {
            Value::Null | Value::Builtin("MissingField.Error") => self.required(table, name.text(), name.whole()),
            _ => self.column(table, name.text(), name.whole()),
        };
        found.unwrap_or_else(|| Column::new(name.text(), Value::unknown(), name.whole()))
    }

    pub(super) fn add(&mut self, table: &mut Table<'a>, name: &str, value: Value<'a>, place: Place) {
        if let Value::Scalar(scalar) = &value {
            table.rows.inherit(&scalar.data);
        }
        table.put(Column::new(name, value, place));
    }

    /// Removes the named columns, and returns what they held.
    pub(super) fn take(&mut self, table: &mut Table<'a>, names: &Value<'a>, place: Place) -> Option<Data> {
        let data = self.criteria(table, names, place);
        names.names()?.iter().for_each(|name| table.replace(name.text(), Vec::new()));
        Some(data)
    }

    /// The values that keys or sort criteria stand for: names, functions of a row, and lists of those.
    pub(super) fn criteria(&mut self, table: &Table<'a>, criteria: &Value<'a>, place: Place) -> Data {
        let mut data = Data::default();
        for criterion in criteria.items().iter().flat_map(Value::items) {
            let value = match criterion.text().and(criterion.code()) {
                Some(name) => self.named(table, name, &Value::Null).value,
                None if criterion.is_function() => {
                    self.apply(criterion, vec![Value::Record(Rc::new(table.clone()))], place)
                }
                None => continue,
            };
            data.add(&self.data(&value));
        }
        data
    }

    pub(super) fn decide(&mut self, table: &mut Table<'a>, criteria: &Value<'a>, role: Role, place: Place) {
        let data = self.criteria(table, criteria, place);
        table.rows.decided_by(&data, role, place);
    }

    /// All renames happen at once, so two columns can swap names.
    fn rename(&mut self, table: &mut Table<'a>, call: &Call<'a>) {
        let before = table.clone();
        for pair in call.get(1).lists() {
            let Some([old, new]) = pair.names().and_then(|names| <[_; 2]>::try_from(names).ok()) else {
                table.is_renamed = true;
                continue;
            };
            if !matches!(call.get(2), Value::Null) && self.column(&before, old.text(), call.place).is_none() {
                continue;
            }
            let column = self.named(&before, old, call.get(2));
            let mut place = old.whole();
            if new.document() == place.document {
                place.span = place.span.cover(new.whole().span);
            }
            let is_computed = matches!(&column.value, Value::Scalar(scalar) if scalar.data.sources.iter().any(|one| one.role > Role::Identity));
            let renamed = Column::new(new.text(), column.value, column.place.filter(|_| is_computed).unwrap_or(place));
            match before.position(old.text()) {
                Some(at) => table.columns[at] = renamed,
                None => table.columns.push(renamed),
            }
            table.open.iter_mut().flatten().for_each(|branch| branch.except.push(old.text().into()));
        }
    }

    /// Turns rows into names or the reverse. The names then depend on the data; in a file they are taken to be those
    /// of the file's own columns.
    fn reheaded(&mut self, table: Table<'a>, function: &str, place: Place) -> Table<'a> {
        let rest = match table.open.first() {
            Some(_) if table.is_file => {
                let mut open = table.open.clone();
                open.iter_mut().flatten().for_each(|branch| branch.except.clear());
                // A column that a step added keeps its name only when its first value is not fit to be one.
                let is_added = |column: &&Column| {
                    !matches!(column.value.unstaged(), Value::Unlisted(..)) && !column.name.starts_with("Column")
                };
                let columns = table.columns.iter().filter(is_added).cloned().collect();
                return Table { columns, open, ..table };
            }
            _ if table.is_file => table.columns.iter().find_map(|column| match column.value.unstaged() {
                Value::Unlisted(origin, _) => Some(Rest::Of(origin.clone())),
                _ => None,
            }),
            _ => None,
        };
        if let Some(rest) = rest {
            return Table { is_file: true, ..Table::with_rest(rest, table.rows) };
        } else if function == "DemoteHeaders" && table.open.is_empty() {
            let number = |(at, column): (usize, &Column<'a>)| {
                Column::new(&format!("Column{}", at + 1), column.value.clone(), place)
            };
            return table.only(table.columns.iter().enumerate().map(number).collect());
        } else if !table.rows.reads.is_empty() {
            self.unsupported(
                place,
                format!("After Table.{function} the columns depend on the data, so only the tables are traced."),
            );
        }
        Table::opaque(table.rows)
    }
}

/// The name that opens a list such as `{"Amount", type number}`.
pub fn first_name<'v>(list: &'v Value) -> Option<&'v Snippet> {
    list.items().first().filter(|name| name.text().is_some())?.code()
}
