//! The functions that give a value, by what each does with its arguments.

use lineal_model::{Role, Span};

use super::parse::{Expr, Form};
use super::{Binder, Value};

/// How deeply the model's own functions may call each other.
const MAX_CALLS: usize = 32;
/// Leaves fuel for 10,000 calls of them in one formula.
const CALL_COST: usize = 200;

const KEYWORDS: &str = "ABS ALPHABETICAL ASC BLANK BLANKS BOOLEAN BOTH COLUMNS CURRENCY DATETIME DAY DECIMAL DEFAULT \
    DENSE DESC DOUBLE EXTENDING FALSE FIRST HIGHESTPARENT HOUR INT64 INTEGER KEEP LAST LOWESTPARENT MINUTE MONTH NONE \
    NUMERIC ONEWAY ONEWAY_LEFTFILTERSRIGHT ONEWAY_RIGHTFILTERSLEFT PRECISE QUARTER REL ROWS SECOND SKIP STRING TEXT \
    TRUE WEEK YEAR ENDALIGNED INFERRED TABLE COLUMN MEASURE FULL PARENT SELF UNESCAPED ESCAPED MINIMALLYESCAPED";

/// Functions of a column's values in many rows.
const AGGREGATES: &[&str] = &[
    "SUM",
    "AVERAGE",
    "AVERAGEA",
    "MIN",
    "MINA",
    "MAX",
    "MAXA",
    "COUNT",
    "COUNTA",
    "COUNTBLANK",
    "DISTINCTCOUNT",
    "DISTINCTCOUNTNOBLANK",
    "APPROXIMATEDISTINCTCOUNT",
    "MEDIAN",
    "PRODUCT",
    "GEOMEAN",
    "PERCENTILE.INC",
    "PERCENTILE.EXC",
    "STDEV.S",
    "STDEV.P",
    "VAR.S",
    "VAR.P",
];
/// Functions of an expression's values in each row of a table.
const ITERATORS: &[&str] = &[
    "SUMX",
    "AVERAGEX",
    "MINX",
    "MAXX",
    "COUNTX",
    "COUNTAX",
    "MEDIANX",
    "PRODUCTX",
    "GEOMEANX",
    "CONCATENATEX",
    "PERCENTILEX.INC",
    "PERCENTILEX.EXC",
    "STDEVX.S",
    "STDEVX.P",
    "VARX.S",
    "VARX.P",
    "RANKX",
    "XIRR",
    "XNPV",
];
/// Functions that look only at how their arguments are filtered, or that change it.
const MODIFIERS: &[&str] = &[
    "ISFILTERED",
    "ISCROSSFILTERED",
    "HASONEVALUE",
    "HASONEFILTER",
    "ISINSCOPE",
    "ISATLEVEL",
    "ISSUBTOTAL",
    "REMOVEFILTERS",
    "ALLCROSSFILTERED",
    "ISSELECTEDMEASURE",
    "ISEMPTY",
    "PARTITIONBY",
    "MATCHBY",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}

impl<'a> Binder<'a, '_> {
    pub(super) fn call(&mut self, name: &'a str, arguments: &'a [Expr], span: Span) -> Value {
        if let Some(value) = self.own_function(name, arguments).or_else(|| self.table_function(name, arguments, span)) {
            return value;
        }
        let Some((first, rest)) = arguments.split_first() else { return Value::default() };
        let mut value = Value::default();
        match name {
            _ if name == "CALCULATE"
                || ["TOTAL", "OPENINGBALANCE", "CLOSINGBALANCE"].iter().any(|start| name.starts_with(start)) =>
            {
                value = self.evaluate(first);
                self.filter(&mut value, rest, Role::Filter);
            }
            _ if AGGREGATES.contains(&name) => match rest {
                [_] if name.starts_with('M') => value = self.all(arguments, Role::Transformation),
                _ => {
                    value.add(&self.columnar(first), Role::Aggregation);
                    value.add(&self.all(rest, Role::Transformation), Role::Transformation);
                }
            },
            _ if ITERATORS.contains(&name) => {
                let table = self.evaluate(first);
                let (used, order) = rest.split_at(rest.len().min(if name == "CONCATENATEX" { 2 } else { 3 }));
                self.over(&table, |this| {
                    value = this.all(used, if name == "RANKX" { Role::Window } else { Role::Aggregation });
                    this.filter(&mut value, order, Role::Sort);
                });
                self.grouped_by(&mut value, &table);
            }
            _ if MODIFIERS.contains(&name) => self.filter(&mut value, arguments, Role::Filter),
            "USERELATIONSHIP" | "CROSSFILTER" => self.filter(&mut value, arguments, Role::Join),
            "COUNTROWS" => {
                let table = self.evaluate(first);
                // Columns that were added to the model's own do not change the count.
                let has_keys = table.columns.iter().any(|column| column.table.is_some());
                for column in
                    table.columns.iter().filter(|column| !table.is_whole && column.table.is_some() == has_keys)
                {
                    value.add_sources(&column.sources, Role::Aggregation);
                }
                value.inherit(&table);
            }
            "IF" | "IF.EAGER" => {
                value = self.alternatives(rest.iter());
                value.add(&self.evaluate(first), Role::Condition);
            }
            "SWITCH" => {
                let otherwise = rest.chunks_exact(2).remainder();
                value = self.alternatives(rest.iter().skip(1).step_by(2).chain(otherwise));
                for condition in rest.chunks_exact(2).map(|pair| &pair[0]).chain([first]) {
                    value.add(&self.evaluate(condition), Role::Condition);
                }
            }
            "RELATED" | "EARLIER" | "EARLIEST" | "SELECTEDVALUE" => {
                value.add(&self.columnar(first), Role::Identity);
                value.add(&self.all(rest, Role::Transformation), Role::Transformation);
            }
            "LOOKUPVALUE" => {
                let pairs = rest.len() / 2 * 2;
                value.add(&self.columnar(first), Role::Identity);
                value.add(&self.all(&rest[pairs..], Role::Transformation), Role::Transformation);
                self.filter(&mut value, &rest[..pairs], Role::Join);
            }
            "FIRSTNONBLANKVALUE" | "LASTNONBLANKVALUE" => {
                let table = self.columnar(first);
                value = self.over(&table, |this| this.all(rest, Role::Aggregation));
                value.decided_by(&table, Role::Sort);
            }
            "CONTAINS" | "CONTAINSROW" => {
                let table = self.evaluate(first);
                value = self.over(&table, |this| this.all(rest, Role::Condition));
                value.add(&table, Role::Condition);
            }
            "RANK" | "ROWNUMBER" => {
                let table = self.window(arguments);
                let order =
                    arguments.iter().filter(|one| matches!(&one.form, Form::Call(name, _) if name == "ORDERBY"));
                self.over(&table, |this| order.for_each(|keys| value.add(&this.evaluate(keys), Role::Window)));
                self.grouped_by(&mut value, &table);
            }
            "KEEPFILTERS" | "IGNORE" | "NONVISUAL" | "EVALUATEANDLOG" => value = self.evaluate(first),
            _ => value = self.all(arguments, Role::Transformation),
        }
        // The evidence for a column that is used as it stands is the call around it.
        let (inner, place) = (self.code.place(first.span), self.code.place(span));
        value.sources.iter_mut().filter(|(_, own)| *own == inner).for_each(|(_, own)| *own = place);
        value
    }

    /// Lets each of these choose the rows of `value`.
    pub(super) fn filter(&mut self, value: &mut Value, filters: &'a [Expr], role: Role) {
        filters.iter().for_each(|filter| value.decided_by(&self.evaluate(filter), role));
    }

    /// What is iterated over decides the rows: the model's own columns in it, if it is not a whole table.
    fn grouped_by(&mut self, value: &mut Value, table: &Value) {
        let mut keys = table.clone();
        keys.columns.retain(|column| column.table.is_some());
        value.decided_by(&keys, Role::Group);
    }

    /// A value that is one of these. If they are tables, so is it.
    fn alternatives(&mut self, branches: impl Iterator<Item = &'a Expr>) -> Value {
        let mut value = Value::default();
        for branch in branches {
            let branch = self.evaluate(branch);
            if branch.columns.len() > 1 {
                super::tables::append(&mut value, branch);
            } else {
                value.add(&branch, Role::Transformation);
            }
        }
        value
    }

    /// Applies a function that the model defines.
    fn own_function(&mut self, name: &'a str, arguments: &'a [Expr]) -> Option<Value> {
        let (_, formula) = self.names.functions.iter().find(|(own, _)| lineal_model::same_name(own, name))?;
        let Form::Function(parameters, body) = &formula.root.form else { return None };
        if self.calls.len() == MAX_CALLS || self.calls.contains(&name) {
            return None;
        }
        let bound =
            parameters.iter().zip(arguments).map(|(name, argument)| (name.clone(), self.columnar_or_value(argument)));
        let bound = bound.collect();
        let outer = (std::mem::replace(&mut self.variables, bound), std::mem::replace(&mut self.code, &formula.code));
        self.fuel = self.fuel.saturating_sub(CALL_COST);
        self.calls.push(name);
        let value = self.evaluate(body);
        self.calls.pop();
        (self.variables, self.code) = outer;
        Some(value)
    }

    fn columnar_or_value(&mut self, argument: &'a Expr) -> Value {
        if matches!(argument.form, Form::Reference(Some(_), _)) {
            self.columnar(argument)
        } else {
            self.evaluate(argument)
        }
    }
}
