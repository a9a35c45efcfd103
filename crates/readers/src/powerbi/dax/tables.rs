//! The functions that give a table, column by column.

use lineal_model::{Role, Span};

use super::parse::{Expr, Form};
use super::value::unite;
use super::{Binder, Column, Value};

/// Functions that give some of the dates in their first argument, as chosen by the others.
fn is_time_intelligence(name: &str) -> bool {
    const NAMES: &[&str] = &["DATEADD", "PARALLELPERIOD", "SAMEPERIODLASTYEAR", "FIRSTDATE", "LASTDATE"];
    let is_period = |rest: &str| ["DAY", "WEEK", "MONTH", "QUARTER", "YEAR"].contains(&rest);
    NAMES.contains(&name)
        || name.starts_with("DATES")
        || ["STARTOF", "ENDOF", "PREVIOUS", "NEXT"].iter().any(|start| name.strip_prefix(start).is_some_and(is_period))
}

/// Appends the rows of `other`, matching columns by position.
pub fn append(table: &mut Value, other: Value) {
    table.inherit(&other);
    if table.columns.is_empty() {
        (table.columns, table.is_whole) = (other.columns, other.is_whole);
        return;
    }
    table.columns.iter_mut().zip(&other.columns).for_each(|(own, their)| unite(&mut own.sources, &their.sources));
}

/// Puts the columns of `other` beside those of `table`, but for any that it has.
fn widen(table: &mut Value, mut other: Value) {
    table.inherit(&other);
    table.is_whole |= other.is_whole;
    other.columns.retain(|new| !table.columns.iter().any(|own| own.table == new.table && own.name == new.name));
    table.columns.append(&mut other.columns);
}

fn added(name: &str, value: &Value) -> Column {
    Column { table: None, name: name.into(), sources: value.scalar().to_vec() }
}

impl<'a> Binder<'a, '_> {
    /// An argument that is a table or a column, which then stands for a table of its values.
    pub(super) fn columnar(&mut self, argument: &'a Expr) -> Value {
        let Form::Reference(table, name) = &argument.form else { return self.evaluate(argument) };
        let mut value = self.reference(table.as_deref(), name, true, argument.span);
        let in_rows = || self.rows.iter().rev().flatten().find(|column| column.is(None, name))?.table.clone();
        let table = table.clone().or_else(in_rows);
        value.columns = vec![Column { table, name: name.clone(), sources: std::mem::take(&mut value.sources) }];
        value
    }

    /// `{a, b}` or `{(a, b), (c, d)}`.
    pub(super) fn constructor(&mut self, rows: &'a [Expr]) -> Value {
        let mut table = Value::default();
        for row in rows {
            let cells = if let Form::Row(cells) = &row.form { cells } else { std::slice::from_ref(row) };
            let mut row = Value::default();
            for (cell, number) in cells.iter().zip(1..) {
                let cell = self.evaluate(cell);
                row.columns
                    .push(added(&if cells.len() == 1 { "Value".into() } else { format!("Value{number}") }, &cell));
                row.inherit(&cell);
            }
            append(&mut table, row);
        }
        table
    }

    /// Adds to `table` what arguments of the forms `column`, `"name", expression` and `filter table` give.
    fn project(&mut self, table: &mut Value, arguments: &'a [Expr], is_grouping: bool) {
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match &argument.form {
                Form::Text(name) => {
                    let value = arguments.next().map(|value| self.evaluate(value)).unwrap_or_default();
                    table.columns.push(added(name, &value));
                    table.inherit(&value);
                }
                Form::Reference(..) => {
                    let key = self.columnar(argument);
                    if is_grouping {
                        table.decided_by(&key, Role::Group);
                    }
                    widen(table, key);
                }
                Form::Call(name, inner) if name.starts_with("ROLLUP") => {
                    for key in inner {
                        match &key.form {
                            Form::Text(flag) => table.columns.push(added(flag, &Value::default())),
                            _ => self.project(table, std::slice::from_ref(key), true),
                        }
                    }
                }
                _ if is_grouping => table.decided_by(&self.evaluate(argument), Role::Filter),
                _ => {
                    let value = self.evaluate(argument);
                    let related = match &argument.form {
                        Form::Call(name, inner) if name == "RELATED" => {
                            inner.first().map(|column| self.columnar(column))
                        }
                        _ => None,
                    };
                    let unnamed = || vec![added(&format!("Value{}", table.columns.len() + 1), &value)];
                    let columns = related.map_or_else(unnamed, |related| related.columns);
                    table.columns.extend(columns);
                    table.inherit(&value);
                }
            }
        }
    }

    /// The rows that `OFFSET`, `RANK` and their kin work on: the table among the arguments, or else the sort keys.
    pub(super) fn window(&mut self, arguments: &'a [Expr]) -> Value {
        let clause = |argument: &'a Expr| match &argument.form {
            Form::Call(name, keys) if ["ORDERBY", "PARTITIONBY", "MATCHBY"].contains(&name.as_str()) => Some(keys),
            _ => None,
        };
        let mut table = Value::default();
        for argument in arguments.iter().filter(|argument| clause(argument).is_none()) {
            match self.evaluate(argument) {
                position if position.columns.is_empty() => table.decided_by(&position, Role::Filter),
                rows => widen(&mut table, rows),
            }
        }
        let has_rows = !table.columns.is_empty();
        for key in arguments.iter().filter_map(clause).flatten() {
            let key = self.over(&table, |this| if has_rows { this.evaluate(key) } else { this.columnar(key) });
            table.decided_by(&key, Role::Sort);
            widen(&mut table, key);
        }
        table
    }

    pub(super) fn table_function(&mut self, name: &str, arguments: &'a [Expr], span: Span) -> Option<Value> {
        let mut table = Value::default();
        if name == "CURRENTGROUP" {
            return Some(Value { columns: self.rows.last()?.clone(), is_whole: true, ..table });
        } else if name == "CALENDARAUTO" {
            return Some(Value { columns: vec![added("Date", &table)], ..table });
        } else if name.starts_with("INFO.") || name == "COLUMNSTATISTICS" {
            return Some(table);
        }
        let (first, rest) = arguments.split_first()?;
        match name {
            "VALUES" | "DISTINCT" | "FILTERS" | "ALL" | "ALLSELECTED" | "ALLNOBLANKROW" | "RELATEDTABLE"
            | "CROSSJOIN" => {
                arguments.iter().for_each(|argument| widen(&mut table, self.columnar(argument)));
            }
            "ALLEXCEPT" | "CALCULATETABLE" => {
                table = self.evaluate(first);
                self.filter(&mut table, rest, Role::Filter);
            }
            _ if is_time_intelligence(name) || ["FILTER", "FIRSTNONBLANK", "LASTNONBLANK"].contains(&name) => {
                table = self.columnar(first);
                self.over(&table.clone(), |this| this.filter(&mut table, rest, Role::Filter));
            }
            "TOPN" | "SAMPLE" | "TOPNSKIP" => {
                let (counts, rest) = arguments.split_at_checked(if name == "TOPNSKIP" { 2 } else { 1 })?;
                let (rows, order) = rest.split_first()?;
                table = self.evaluate(rows);
                self.filter(&mut table, counts, Role::Filter);
                self.over(&table.clone(), |this| this.filter(&mut table, order, Role::Sort));
            }
            "ADDCOLUMNS" | "SELECTCOLUMNS" | "SUMMARIZE" | "GROUPBY" => {
                let input = self.evaluate(first);
                if name == "ADDCOLUMNS" {
                    table = input.clone();
                }
                table.inherit(&input);
                self.over(&input, |this| this.project(&mut table, rest, !name.ends_with("COLUMNS")));
            }
            "SUMMARIZECOLUMNS" | "ROW" => self.project(&mut table, arguments, true),
            "DATATABLE" => {
                let names =
                    arguments.iter().filter_map(|one| if let Form::Text(name) = &one.form { Some(name) } else { None });
                table.columns = names.map(|name| added(name, &Value::default())).collect();
            }
            "CALENDAR" | "GENERATESERIES" => {
                let mut bounds = self.all(arguments, Role::Transformation);
                bounds.sources.iter_mut().for_each(|(_, place)| *place = self.code.place(span));
                table.columns.push(added(if name == "CALENDAR" { "Date" } else { "Value" }, &bounds));
                table.inherit(&bounds);
            }
            "UNION" => arguments.iter().for_each(|argument| append(&mut table, self.evaluate(argument))),
            "EXCEPT" | "INTERSECT" => {
                table = self.evaluate(first);
                self.filter(&mut table, rest, Role::Filter);
            }
            "GENERATE" | "GENERATEALL" | "NATURALINNERJOIN" | "NATURALLEFTOUTERJOIN" => {
                table = self.evaluate(first);
                let other = self.over(&table, |this| rest.first().map(|other| this.evaluate(other)))?;
                let mut keys = Value { columns: other.columns.clone(), ..Value::default() };
                keys.columns
                    .retain(|key| table.columns.iter().any(|own| own.table == key.table && own.name == key.name));
                table.decided_by(&keys, Role::Join);
                widen(&mut table, other);
            }
            "TREATAS" => {
                table = self.evaluate(first);
                for (at, target) in rest.iter().enumerate() {
                    let target = self.columnar(target);
                    table.decided_by(&target, Role::Filter);
                    if let (Some(own), Some(their)) = (table.columns.get_mut(at), target.columns.first()) {
                        (own.table, own.name) = (their.table.clone(), their.name.clone());
                    }
                }
            }
            "OFFSET" | "INDEX" | "WINDOW" => table = self.window(arguments),
            "ADDMISSINGITEMS" | "SUBSTITUTEWITHINDEX" => {
                table = self.evaluate(arguments.iter().find(|one| !matches!(one.form, Form::Reference(..)))?);
            }
            _ => return None,
        }
        Some(table)
    }
}
