//! Calls of the standard library, and its functions on texts, lists and records.

use std::rc::Rc;

use lineal_model::{Role, Snippet};

use super::Evaluator;
use super::evaluate::{Call, MAX_ITEMS, spelling, text};
use super::value::{Column, Constant, Data, GAP, Rest, Table, Value};

/// The families whose functions compute a value from their arguments and read nothing.
const COMPUTING: &[&str] = &[
    "Binary",
    "BinaryFormat",
    "Byte",
    "Character",
    "Combiner",
    "Comparer",
    "Currency",
    "Date",
    "DateTime",
    "DateTimeZone",
    "Decimal",
    "Diagnostics",
    "Double",
    "Duration",
    "Error",
    "Expression",
    "Function",
    "Geography",
    "Geometry",
    "Guid",
    "Int16",
    "Int32",
    "Int64",
    "Int8",
    "Json",
    "Lines",
    "List",
    "Logical",
    "Number",
    "Percentage",
    "Record",
    "Replacer",
    "Single",
    "Splitter",
    "Text",
    "Time",
    "Type",
    "Uri",
    "Value",
];
const AGGREGATES: &[&str] = &[
    "Sum",
    "Average",
    "Min",
    "Max",
    "Median",
    "Count",
    "NonNullCount",
    "Mode",
    "Product",
    "StandardDeviation",
    "Percentile",
];
/// List functions that give some of their list's items.
const SUBLISTS: &[&str] = &[
    "Distinct",
    "Sort",
    "Reverse",
    "RemoveNulls",
    "FirstN",
    "LastN",
    "Skip",
    "Range",
    "RemoveFirstN",
    "RemoveLastN",
    "Repeat",
    "Alternate",
    "MaxN",
    "MinN",
    "RemoveRange",
    "RemoveItems",
    "RemoveMatchingItems",
    "Difference",
    "Select",
];

impl<'a> Evaluator<'a, '_> {
    pub(super) fn library(&mut self, call: &Call<'a>) -> Value<'a> {
        let (family, function) = call.name.split_once('.').unwrap_or(("", call.name));
        let known = match (family, function) {
            ("Table", _) | ("", "#table") => self.table_function(function, call),
            ("Value", "ReplaceType" | "ReplaceMetadata" | "RemoveMetadata" | "Optimize" | "As")
            | ("Binary" | "List", "Buffer") => Some(call.get(0).clone()),
            ("Binary", "Decompress" | "Combine") | ("Text" | "Lines", "FromBinary") => {
                Some(self.element(call.get(0), call.place))
            }
            ("Function", "InvokeAfter") => Some(self.apply(call.get(0), Vec::new(), call.place)),
            ("Function", "Invoke") => Some(self.apply(call.get(0), call.get(1).items().to_vec(), call.place)),
            ("List", _) => self.list_function(function, call),
            ("Record", _) => self.record_function(function, call),
            ("Text", _) | ("Number", "ToText") | ("Uri", "EscapeDataString") => self.text_function(function, call),
            ("Cube", _) => self.cube_function(function, call),
            _ => self.connector(family, function, call),
        };
        if let Some(value) = known {
            return value;
        }
        let is_table = |value: &Value| matches!(value.unstaged(), Value::Table(_) | Value::Navigator(_));
        // Scripts in Python and R are given their tables in a record.
        let holds_table = |value: &Value| match value {
            Value::Record(fields) => fields.columns.iter().any(|field| is_table(&field.value)),
            _ => is_table(value),
        };
        if (COMPUTING.contains(&family) && call.name != "Expression.Evaluate") || family.is_empty() {
            let role = if family == "List" && AGGREGATES.contains(&function) {
                Role::Aggregation
            } else {
                Role::Transformation
            };
            return self.computed(call).through(role).into();
        } else if !["Table", "Expression", "Cube"].contains(&family) && !call.arguments.iter().any(holds_table) {
            return self.service(family, call);
        }
        self.unsupported(
            call.place,
            format!("{} is not followed column by column here, so only its tables are traced.", call.name),
        );
        Table::opaque(self.data_of(&call.arguments)).into()
    }

    /// All that goes into a call. A function among the arguments is applied to an item of the first.
    fn computed(&mut self, call: &Call<'a>) -> Data {
        let mut data = self.data_of(&call.arguments);
        for function in call.arguments.iter().filter(|argument| argument.is_function()) {
            let item = self.element(call.get(0), call.place);
            let result = self.apply(function, vec![item.clone(), item], call.place);
            data.add(&self.data(&result));
        }
        data
    }

    /// Works out the texts that names, paths and SQL are built from.
    fn text_function(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let piece = |value: &Value| value.code().map(|code| code.text().to_owned()).or_else(|| spelling(value));
        let first = piece(call.get(0));
        let folded = match function {
            "From" | "ToText" | "EscapeDataString" | "Clean" => first?,
            "Trim" if call.arguments.len() == 1 => first?.trim().into(),
            "TrimEnd" => first?.trim_end_matches(call.get(1).text().unwrap_or(" ")).into(),
            "Upper" => call.get(0).text()?.to_uppercase(),
            "Lower" | "Proper" => first?.to_lowercase(),
            "Replace" => {
                let (text, old, new) = (first?, call.get(1).text()?, piece(call.get(2)).unwrap_or(GAP.into()));
                (!old.is_empty() && text.matches(old).count() * new.len() < 1 << 20).then(|| text.replace(old, &new))?
            }
            "Combine" | "Format" => {
                let Value::List(items) = call.get(usize::from(function == "Format")) else { return None };
                let separator = call.get(1).text().unwrap_or_default();
                let size = |item: &Value| item.code().map_or(0, |code| code.text().len()) + separator.len();
                if items.iter().map(size).sum::<usize>() > 1 << 20 {
                    return None;
                }
                let pieces: Vec<String> = items.iter().map(|item| piece(item).unwrap_or(GAP.into())).collect();
                let fill = |text: String, (at, piece): (usize, &String)| text.replacen(&format!("#{{{at}}}"), piece, 8);
                if function == "Format" { pieces.iter().enumerate().fold(first?, fill) } else { pieces.join(separator) }
            }
            "StartsWith" | "EndsWith" | "Contains" if call.arguments.len() == 2 => {
                let (text, part) = (call.get(0).text()?, call.get(1).text()?);
                let truth = match function {
                    "StartsWith" => text.starts_with(part),
                    "EndsWith" => text.ends_with(part),
                    _ => text.contains(part),
                };
                return Some(Value::known(Constant::Logical(truth), self.data_of(&call.arguments)));
            }
            _ => return None,
        };
        let folded = if function == "Proper" { proper(&folded) } else { folded };
        Some(text(&folded, self.computed(call).through(Role::Transformation), call.place))
    }

    fn list_function(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let (list, place) = (call.get(0), call.place);
        let items = if let Value::List(items) = list.unstaged() { Some(items.clone()) } else { None };
        Some(match (function, items) {
            ("Transform", Some(items)) => {
                Value::List(items.iter().map(|item| self.apply(call.get(1), vec![item.clone()], place)).collect())
            }
            ("Transform", None) => {
                let item = self.element(list, place);
                self.apply(call.get(1), vec![item], place).many()
            }
            ("Accumulate", items) => {
                let items = items.unwrap_or_else(|| [self.element(list, place)].into());
                items
                    .iter()
                    .fold(call.get(1).clone(), |state, item| self.apply(call.get(2), vec![state, item.clone()], place))
            }
            ("Generate", _) => {
                let first = self.apply(list, Vec::new(), place);
                let next = self.apply(call.get(2), vec![first.clone()], place);
                let any = self.either(&first, &next, place);
                if call.get(3).is_function() { self.apply(call.get(3), vec![any], place).many() } else { any.many() }
            }
            ("Zip", Some(lists)) if lists.iter().all(|list| matches!(list, Value::List(_))) => {
                let length = lists.iter().map(|list| list.items().len()).min()?;
                self.fuel = self.fuel.checked_sub(length * lists.len())?;
                Value::List(
                    (0..length)
                        .map(|at| Value::List(lists.iter().map(|list| list.items()[at].clone()).collect()))
                        .collect(),
                )
            }
            ("Combine" | "Union", Some(lists)) if lists.iter().all(|list| matches!(list, Value::List(_))) => {
                let all: Vec<_> = lists.iter().flat_map(Value::items).take(MAX_ITEMS + 1).cloned().collect();
                Value::List((all.len() <= MAX_ITEMS).then_some(all)?.into())
            }
            ("Combine" | "Union", _) => {
                let inner = self.element(list, place);
                self.element(&inner, place).many()
            }
            ("RemoveItems" | "Difference" | "RemoveMatchingItems", Some(items))
                if call.get(1).names().is_some() && list.names().is_some() =>
            {
                let dropped: Vec<&str> = call.get(1).names()?.into_iter().map(Snippet::text).collect();
                Value::List(
                    items
                        .iter()
                        .filter(|item| item.text().is_some_and(|name| !dropped.contains(&name)))
                        .cloned()
                        .collect(),
                )
            }
            ("First", Some(items)) => items.first()?.clone(),
            ("First" | "Last" | "Single" | "SingleOrDefault", _) => self.element(list, place),
            ("Select", Some(items)) if list.names().is_some() => {
                let verdicts = items.iter().map(|item| self.apply(call.get(1), vec![item.clone()], place).truth());
                let verdicts: Vec<bool> = verdicts.collect::<Option<_>>()?;
                Value::List(
                    items.iter().zip(verdicts).filter(|(_, is_kept)| *is_kept).map(|(item, _)| item.clone()).collect(),
                )
            }
            _ if SUBLISTS.contains(&function) => {
                let item = self.element(list, place);
                if !matches!(item.unstaged(), Value::Scalar(_) | Value::Unlisted(..)) {
                    return Some(item.many());
                }
                let (mut data, mut chosen) = (self.data(&item), self.computed(call));
                chosen.sources.retain(|source| data.sources.iter().all(|own| own.key != source.key));
                data.decided_by(&chosen, Role::Filter, place);
                Value::from(data).many()
            }
            _ => return None,
        })
    }

    fn record_function(&mut self, function: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let (record, place) = (call.get(0), call.place);
        let as_table = match function {
            "Field" | "FieldOrDefault" => {
                return Some(self.field(record, call.get(1).text()?, function != "Field", place));
            }
            "Combine" => return Some(Value::Record(Rc::new(self.append(record.items(), place)))),
            "FieldNames" => return self.table_function("ColumnNames", call),
            "ToTable" => {
                let fields = self.table(record, place);
                let values = fields.columns.iter().map(|field| field.value.clone());
                let value = match record.unstaged() {
                    Value::Navigator(_) => record.clone(),
                    _ => self.element(&Value::List(values.collect()), place),
                };
                let columns = vec![Column::new("Name", Value::unknown(), place), Column::new("Value", value, place)];
                return Some(fields.only(columns).into());
            }
            "FromTable" => {
                let value = self.field(record, "Value", true, place);
                let rest = Rest::Any(self.element(&value, place));
                return Some(Value::Record(Rc::new(Table::with_rest(rest, Data::default()))));
            }
            "AddField" => {
                let mut fields = Rc::unwrap_or_clone(self.table(record, place));
                fields.put(Column::new(call.get(1).text()?, call.get(2).clone(), place));
                return Some(Value::Record(Rc::new(fields)));
            }
            "SelectFields" => "SelectColumns",
            "RemoveFields" => "RemoveColumns",
            "RenameFields" => "RenameColumns",
            "ReorderFields" => "ReorderColumns",
            "TransformFields" => "TransformColumns",
            _ => return None,
        };
        let changed = self.table_function(as_table, call)?;
        Some(Value::Record(self.table(&changed, place)))
    }
}

/// Gives each word of a lower-case text a capital.
fn proper(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    let capital = |(before, own): (char, char)| {
        if before.is_alphabetic() { own } else { own.to_uppercase().next().unwrap_or(own) }
    };
    if text.contains(GAP) { text.into() } else { before.zip(text.chars()).map(capital).collect() }
}
