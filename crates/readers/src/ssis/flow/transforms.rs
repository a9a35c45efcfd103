//! The components between a source and a destination.

use std::borrow::Cow;

use lineal_model::{Key, Role, Rowset, Source};
use rustc_hash::FxHashMap;

use super::super::expression::Expr;
use super::super::{BROKEN, OPAQUE, dts};
use super::script::Assignments;
use super::{Component, Flow, InputColumn, Stream, is_error, lineage_id, name};
use crate::truncation::CONVERSION;
use crate::xml::Node;

/// The properties by which an output column names the column that it comes from.
const BACKWARD: &[(&str, Role)] = &[
    // Data Conversion and Fuzzy Lookup.
    ("SourceInputColumnLineageID", Role::Identity),
    ("SortColumnId", Role::Identity),
    ("copyColumnId", Role::Identity),
    // Merge Join, by the id of an input column.
    ("InputColumnID", Role::Identity),
    // Term Lookup.
    ("CustomLineageID", Role::Identity),
    // Pivot.
    ("SourceColumn", Role::Identity),
    // Row Sampling and Character Map.
    ("InputColumnLineageID", Role::Identity),
    // Fuzzy Grouping.
    ("InputId", Role::Transformation),
    ("AggregationColumnId", Role::Aggregation),
];

/// The properties by which an input column names the column that it fills.
const FORWARD: &[(&str, Role)] = &[
    // Union All and Merge.
    ("OutputColumnLineageID", Role::Identity),
    // Unpivot.
    ("DestinationColumn", Role::Identity),
    // Import Column.
    ("FileDataColumnID", Role::Transformation),
];

/// A column that has one of these and names no source is made from no column: a score, a count or a label.
const GENERATED: &[&str] = &["ColumnType", "PivotKey", "LineageItemSelected", "AggregationType"];

/// What a component's output columns are worked out from.
struct Context<'a, 'c> {
    component: &'c Component<'a>,
    /// Its input columns by lineage id and by their own id.
    inputs: FxHashMap<Cow<'a, str>, &'c InputColumn<'a>>,
    /// The input columns that fill each output column, by its lineage id.
    fills: FxHashMap<String, Vec<(&'c InputColumn<'a>, Role)>>,
    /// What a lookup looks in.
    reference: Rowset,
    script: Assignments,
}

impl<'a> Flow<'a, '_, '_> {
    pub(super) fn transform(&mut self, component: &Component<'a>) {
        let mut context = Context {
            component,
            inputs: component
                .columns()
                .flat_map(|one| [(lineage_id(one.node), one), (dts::id(one.node), one)])
                .collect(),
            fills: FxHashMap::default(),
            reference: Rowset::default(),
            script: Assignments::read(component.node),
        };
        for column in component.columns() {
            for (property, role) in
                FORWARD.iter().filter_map(|&(name, role)| Some((dts::custom(column.node, name)?, role)))
            {
                context.fills.entry(dts::cited(&property.text()).into()).or_default().push((column, role));
            }
        }
        let has = |name: &str| dts::custom(component.node, name).is_some();
        if ["ReferenceMetadataXml", "CacheType", "CurrentRowWhere", "RefTermTable"].into_iter().any(has) {
            context.reference = self.read(component, &[]).unwrap_or_default();
        } else if has("SqlCommand") && component.outputs.iter().any(|&output| !is_error(output)) {
            self.command(component);
        }

        let mut rows = Rowset::default();
        component.inputs.iter().for_each(|input| rows.inherit(&input.stream.rows));
        rows.inherit(&context.reference);
        component.columns().for_each(|column| self.key_column(&context, column, &mut rows));
        let replaced = self.replace_in_place(&context);
        let conditions = self.conditions(&context);
        for &output in &component.outputs {
            let synchronous = dts::get(output, "synchronousInputId");
            let input = component.inputs.iter().find(|input| dts::id(input.node) == synchronous);
            let mut stream = Stream {
                replaced: input.map(|one| one.stream.replaced.clone()).unwrap_or_default(),
                rows: rows.clone(),
            };
            // A row that failed, or found no match, leaves as it came.
            let unmatched = has("CacheType") && component.outputs.first() != Some(&output);
            if !is_error(output) && !unmatched {
                stream.replaced.extend(replaced.iter().map(|(id, key)| (id.as_ref().into(), *key)));
            }
            let own = evaluation_order(output);
            for (_, condition, sources) in conditions.iter().filter(|(order, ..)| *order <= own) {
                self.influence(component, &mut stream.rows, sources, Role::Filter, *condition);
            }
            for (node, key) in self.define_columns(component, output) {
                if !is_error(output) || !self.is_error_detail(&context, node) {
                    self.output_column(&context, node, key, &mut stream.rows);
                }
            }
            self.streams.insert(dts::id(output).into(), stream);
        }
    }

    /// `ErrorCode`, `ErrorColumn` and their translations.
    fn is_error_detail(&self, context: &Context, column: Node) -> bool {
        column.find("properties").is_none() && !context.component.columns().any(|input| input.name == name(column))
    }

    /// Records the part that an input column has in deciding the rows.
    fn key_column(&mut self, context: &Context<'a, '_>, column: &InputColumn<'a>, rows: &mut Rowset) {
        let (component, own) = (context.component, |name: &str| dts::setting(column.node, name));
        let number = |text: Cow<str>| text.trim().parse::<i64>().map_or(0, i64::saturating_abs);
        let sorted_at = number(dts::get(column.origin, "sortKeyPosition"))
            .max(number(dts::get(column.node, "cachedSortKeyPosition")));
        let is_dimension = dts::custom(component.node, "CurrentRowWhere").is_some();
        let (role, partner) = match own("JoinToReferenceColumn") {
            partner if !partner.is_empty() => (Role::Join, Some(partner)),
            // A business key finds the row, and the attributes are compared with it.
            _ if is_dimension => {
                (if own("ColumnType") == "1" { Role::Join } else { Role::Filter }, column.external.map(name))
            }
            _ if (1..=number(dts::setting(component.node, "NumKeyColumns"))).contains(&sorted_at) => (Role::Join, None),
            _ if number(own("NewSortKeyPosition")) != 0 => (Role::Sort, None),
            _ if own("PivotUsage") == "1" || dts::is_true(&own("ToBeCleaned")) => (Role::Group, None),
            _ => return,
        };
        let partner =
            partner.and_then(|partner| context.reference.required(&partner, column.node.place(), self.run.out));
        let sources: Vec<Source> = partner.into_iter().flat_map(|one| one.sources).chain([column.source()]).collect();
        self.influence(component, rows, &sources, role, column.node);
    }

    /// The conditions of a Conditional Split. A row reaches an output only if it fails the earlier ones.
    fn conditions(&mut self, context: &Context<'a, '_>) -> Vec<(usize, Node<'a>, Vec<Source>)> {
        let condition = |&output: &Node<'a>| {
            let (node, sources, _) = self.expression(context, output)?;
            Some((evaluation_order(output), node, sources))
        };
        context.component.outputs.iter().filter_map(condition).collect()
    }

    /// Makes a member for each column whose value the component replaces, and returns them by lineage id.
    fn replace_in_place(&mut self, context: &Context<'a, '_>) -> Vec<(Cow<'a, str>, Key)> {
        let component = context.component;
        let written = component.columns().filter(|column| dts::get(column.node, "usageType") == "readWrite");
        let replace = |(at, column): (usize, &InputColumn<'a>)| {
            let key = self.define(component, component.node, column.node, column.origin, at);
            if !self.computed(context, column.node, key) {
                let is_known = dts::custom(column.node, "MapFlags").is_some();
                let own = column.source().through(Role::Transformation).guessed(!is_known);
                self.run.out.derives(own, key, component.evidence(column.node));
                if !is_known {
                    self.guess(context, column.node, &column.name, key);
                }
            }
            (lineage_id(column.node), key)
        };
        written.enumerate().map(replace).collect()
    }

    /// Fills `key` from the expression or the reference column that `column` has, if it has one.
    fn computed(&mut self, context: &Context<'a, '_>, column: Node<'a>, key: Key) -> bool {
        if let Some((node, sources, converts)) = self.expression(context, column) {
            sources.into_iter().for_each(|source| self.run.out.derives(source, key, context.component.evidence(node)));
            self.run.describe(key, CONVERSION, if converts { "true" } else { "" });
            return true;
        }
        let Some(node) = dts::custom(column, "CopyFromReferenceColumn").filter(|node| !node.text().is_empty()) else {
            return false;
        };
        if let Some(copied) = context.reference.required(&node.text(), node.place(), self.run.out) {
            self.run.out.fill_member(&copied, key, context.component.evidence(node));
        }
        true
    }

    /// The expression of a column or an output: where it is, its sources, and whether it only converts one.
    fn expression(&mut self, context: &Context<'a, '_>, owner: Node<'a>) -> Option<(Node<'a>, Vec<Source>, bool)> {
        let stated = |name: &str| dts::custom(owner, name).filter(|node| !node.text().trim().is_empty());
        let (node, component) = (stated("Expression").or_else(|| stated("FriendlyExpression"))?, context.component);
        let (text, mut sources) = (node.text(), Vec::new());
        let Some(expr) = Expr::parse(&text) else {
            let message = format!("The expression of {} in {} could not be read.", name(owner), component.name);
            self.run.out.report(BROKEN.at(node.place(), message).about(component.key));
            return Some((node, sources, false));
        };
        expr.references(Role::Identity, &mut |reference, role| {
            let found = match reference {
                Expr::Variable(name) => self.run.variable_sources(name),
                Expr::Column(id) => self.input_source(context, id, node).into_iter().collect(),
                Expr::Named(name) => {
                    component.columns().filter(|one| one.name == *name).map(InputColumn::source).collect()
                }
                _ => Vec::new(),
            };
            sources.extend(found.into_iter().map(|source| source.through(role)));
        });
        Some((stated("FriendlyExpression").unwrap_or(node), sources, expr.only_converts()))
    }

    fn input_source(&mut self, context: &Context<'a, '_>, id: &str, node: Node) -> Option<Source> {
        if let Some(column) = context.inputs.get(id) {
            return Some(column.source());
        }
        let (input, is_none) =
            (context.component.inputs.first()?, matches!(id, "" | "0" | "-1") || id.ends_with(":invalid"));
        // An input column that leads nowhere has been reported.
        let is_listed = || input.node.all("inputColumns/inputColumn").into_iter().any(|one| lineage_id(one) == id);
        if is_none || id.contains(".Inputs[") || is_listed() {
            return None;
        }
        self.cited(id, &input.stream, node.place(), context.component.key).map(|(_, key)| Source::identity(key))
    }

    fn output_column(&mut self, context: &Context<'a, '_>, column: Node<'a>, key: Key, rows: &mut Rowset) {
        let component = context.component;
        if self.computed(context, column, key) {
            return;
        }
        if let Some(fills) = context.fills.get(&*lineage_id(column)) {
            for &(input, role) in fills {
                self.run.out.derives(input.source().through(role), key, component.evidence(input.node));
            }
            return;
        }
        let has = |name: &str| dts::custom(column, name).is_some();
        let Some((node, mut role)) = BACKWARD.iter().find_map(|&(name, role)| Some((dts::custom(column, name)?, role)))
        else {
            // A column of a union that no input fills is null.
            if context.fills.is_empty() && !GENERATED.iter().any(|name| has(name)) {
                self.guess(context, column, &name(column), key);
            }
            return;
        };
        let Some(source) = self.input_source(context, dts::cited(&node.text()), node) else { return };
        let evidence = component.evidence(column);
        if dts::setting(column, "AggregationType") == "0" {
            role = Role::Identity;
            self.influence(component, rows, &[source], Role::Group, column);
        } else if has("FastParse") || has("MapFlags") {
            role = Role::Transformation;
            self.run.describe(key, CONVERSION, "true");
        } else if !dts::setting(column, "PivotKeyValue").is_empty() {
            for pivot in component.columns().filter(|input| dts::setting(input.node, "PivotUsage") == "2") {
                self.run.out.derives(pivot.source().through(Role::Condition), key, evidence);
            }
        }
        self.run.out.derives(source.through(role), key, evidence);
    }

    /// A script or a third-party component does not say how it makes a column. It is taken to come from the inputs
    /// that the script's assignments lead to, else from the input of the same name, else from all of them.
    fn guess(&mut self, context: &Context<'a, '_>, column: Node, name: &str, key: Key) {
        let component = context.component;
        let used = context.script.used_for(name);
        let mut inputs: Vec<_> =
            component.columns().filter(|input| used.contains(&Assignments::spelling(&input.name))).collect();
        if inputs.is_empty() {
            inputs.extend(component.columns().filter(|input| input.name.eq_ignore_ascii_case(name)));
        }
        if inputs.is_empty() {
            inputs.extend(component.columns());
        }
        for input in &inputs {
            self.run.out.derives(
                input.source().through(Role::Transformation).guessed(true),
                key,
                component.evidence(column),
            );
        }
        if !inputs.is_empty() {
            let message =
                format!("{} does not say how it makes its columns, so their sources are inferred.", component.name);
            self.run.out.report(OPAQUE.at(component.node.place(), message).about(component.key));
        }
    }
}

/// The default output and the error output come after every condition.
fn evaluation_order(output: Node) -> usize {
    let stated = dts::setting(output, "EvaluationOrder").parse().ok();
    stated.filter(|_| !dts::is_true(&dts::setting(output, "IsDefaultOut"))).unwrap_or(usize::MAX)
}
