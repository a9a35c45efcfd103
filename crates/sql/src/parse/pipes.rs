//! Pipe syntax: each `|>` step becomes a query over the one before.

use lineal_model::Span;
use sqlparser::ast::{self, PipeOperator};

use super::cursor::{Read, Reader};
use crate::syntax::*;

impl Reader<'_, '_> {
    pub(super) fn lower_pipes(&mut self, mut query: Query, steps: Vec<PipeOperator>) -> Read<Query> {
        if steps.is_empty() {
            return Ok(query);
        }
        // The steps see the CTEs too.
        let (with, recursive) = (std::mem::take(&mut query.with), query.recursive);
        for step in steps {
            self.deepen()?;
            query = self.lower_pipe(query, step)?;
        }
        Ok(Query { with, recursive, ..query })
    }

    fn lower_pipe(&mut self, input: Query, step: PipeOperator) -> Read<Query> {
        let span = input.span;
        let mut select = open(input);
        let mut star = Star { span, ..Star::default() };
        let (mut order, mut limited) = (Vec::new(), false);
        match step {
            PipeOperator::Where { expr } => select.filters.push(self.lower_expr(&expr)?),
            PipeOperator::OrderBy { exprs } => order = self.lower_sort_keys(&exprs)?,
            PipeOperator::Limit { .. } | PipeOperator::TableSample { .. } => limited = true,
            PipeOperator::Select { exprs } => select.items = self.lower_items(exprs)?,
            PipeOperator::Extend { exprs } => select.items.extend(self.lower_items(exprs)?),
            PipeOperator::Join(join) => self.lower_join(join, &mut select.from)?,
            PipeOperator::As { alias } => {
                let input = Relation::of_query(Query::of_select(span, select));
                select = Select::all_of(Relation { alias: Some(self.lower_ident(&alias)), ..input });
            }
            PipeOperator::Set { assignments } => {
                for assignment in &assignments {
                    if let ast::AssignmentTarget::ColumnName(name) = &assignment.target {
                        let name = self.lower_path(name).0.pop().unwrap_or_default();
                        star.replace.push((name, self.lower_expr(&assignment.value)?));
                    }
                }
                select.items = vec![Item::Star(Box::new(star))];
            }
            PipeOperator::Drop { columns } => {
                star.except = columns.iter().map(|column| Path::from_elem(self.lower_ident(column).name, 1)).collect();
                select.items = vec![Item::Star(Box::new(star))];
            }
            PipeOperator::Rename { mappings } => {
                select.items = vec![Item::Star(Box::new(Star { rename: self.lower_renames(&mappings), ..star }))];
            }
            PipeOperator::Aggregate { full_table_exprs, group_by_expr } => {
                select.items.clear();
                for (position, item) in group_by_expr.iter().chain(&full_table_exprs).enumerate() {
                    let value = self.lower_expr(&item.expr.expr)?;
                    select.group.extend((position < group_by_expr.len()).then(|| value.clone()));
                    let alias = item.expr.alias.as_ref().map(|alias| self.lower_ident(alias));
                    select.items.push(Item::Value { value, alias });
                }
            }
            PipeOperator::Union { queries, .. } => return self.pipe_set(span, select, SetOperator::Union, queries),
            PipeOperator::Except { queries, .. } => return self.pipe_set(span, select, SetOperator::Except, queries),
            PipeOperator::Intersect { queries, .. } => {
                return self.pipe_set(span, select, SetOperator::Intersect, queries);
            }
            PipeOperator::Call { .. } | PipeOperator::Pivot { .. } | PipeOperator::Unpivot { .. } => {
                return self.expected("a pipe operator other than CALL, PIVOT and UNPIVOT");
            }
        }
        Ok(Query { order, limited, ..Query::of_select(span, select) })
    }

    fn pipe_set(&mut self, span: Span, first: Select, operator: SetOperator, others: Vec<ast::Query>) -> Read<Query> {
        let mut chain = vec![(SetOperator::Union, Body::Select(Box::new(first)))];
        for other in others {
            chain.push((operator, Body::Nested(Box::new(self.lower_query(other)?))));
        }
        Ok(Query::of(span, Body::Set(chain)))
    }
}

/// `SELECT * FROM input`. An input that is itself no more than that is used as it is, so its tables keep their names.
fn open(input: Query) -> Select {
    let is_plain = |select: &Select| match &select.items[..] {
        [Item::Star(star)] => **star == Star { span: star.span, ..Star::default() } && select.group.is_empty(),
        _ => false,
    };
    match input.body {
        Body::Select(select) if is_plain(&select) && !input.limited && input.order.is_empty() => *select,
        _ => Select::all_of(Relation::of_query(input)),
    }
}
