//! Lowers what a query reads from.

use lineal_model::{Name, ObjectName, Platform, Span};
use sqlparser::ast::{self, JoinOperator, TableFactor};

use super::cursor::{Read, Reader};
use super::special_relations::{Reshape, Special};
use super::tokens;
use super::words::Words;
use crate::syntax::*;

/// What Spark writes before a path in backticks to read it as a table.
static FILE_FORMATS: Words = Words::new("PARQUET DELTA CSV JSON ORC AVRO TEXT BINARYFILE");

/// A table function, with the name of the column that numbers its rows.
fn function(name: Path, arguments: Vec<Argument>, offset: Option<Name>) -> RelationKind {
    RelationKind::Function { call: Box::new(Call { name, arguments, ..Call::default() }), columns: Vec::new(), offset }
}

fn ordinality(wanted: bool) -> Option<Name> {
    wanted.then(|| Name::bare("ordinality"))
}

impl Reader<'_, '_> {
    /// A `FROM` list.
    pub(super) fn joins(&mut self) -> Read<Vec<Join>> {
        let mut joins = Vec::new();
        self.list(|reader| {
            let table = reader.parser.parse_table_and_joins()?;
            reader.lower_joins(table, &mut joins)
        })?;
        Ok(joins)
    }

    pub(super) fn relation(&mut self) -> Read<Relation> {
        let factor = self.parser.parse_table_factor()?;
        self.lower_relation(factor)
    }

    pub(super) fn lower_joins(&mut self, table: ast::TableWithJoins, out: &mut Vec<Join>) -> Read<()> {
        let mut joins = vec![Join::of(self.lower_relation(table.relation)?)];
        table.joins.into_iter().try_for_each(|join| self.lower_join(join, &mut joins))?;
        if out.is_empty() {
            *out = joins;
        } else {
            out.append(&mut joins);
        }
        Ok(())
    }

    pub(super) fn lower_join(&mut self, join: ast::Join, out: &mut Vec<Join>) -> Read<()> {
        let reshape = self.reshape_of(&join.relation);
        let mut relation = self.lower_relation(join.relation)?;
        let mut matching = None;
        let (kind, constraint) = match join.join_operator {
            JoinOperator::Join(constraint)
            | JoinOperator::Inner(constraint)
            | JoinOperator::CrossJoin(constraint)
            | JoinOperator::StraightJoin(constraint) => (JoinKind::Inner, constraint),
            JoinOperator::Left(constraint) | JoinOperator::LeftOuter(constraint) => (JoinKind::Left, constraint),
            JoinOperator::Right(constraint)
            | JoinOperator::RightOuter(constraint)
            | JoinOperator::RightSemi(constraint)
            | JoinOperator::RightAnti(constraint) => (JoinKind::Right, constraint),
            JoinOperator::FullOuter(constraint) => (JoinKind::Full, constraint),
            JoinOperator::Semi(constraint)
            | JoinOperator::LeftSemi(constraint)
            | JoinOperator::Anti(constraint)
            | JoinOperator::LeftAnti(constraint) => (JoinKind::Semi, constraint),
            JoinOperator::AsOf { match_condition, constraint } => {
                matching = Some(self.lower_expr(&match_condition)?);
                (JoinKind::Left, constraint)
            }
            JoinOperator::CrossApply
            | JoinOperator::OuterApply
            | JoinOperator::ArrayJoin
            | JoinOperator::LeftArrayJoin
            | JoinOperator::InnerArrayJoin => (JoinKind::Inner, ast::JoinConstraint::None),
        };
        let condition = match (constraint, matching) {
            (ast::JoinConstraint::On(on), None) => JoinCondition::On(self.lower_expr(&on)?),
            (ast::JoinConstraint::On(on), Some(matching)) => {
                let on = self.lower_expr(&on)?;
                let span = matching.span.cover(on.span);
                JoinCondition::On(Expr { span, kind: ExprKind::Operation(vec![matching, on]) })
            }
            (ast::JoinConstraint::Using(names), _) => self.lower_using(&names, None),
            (ast::JoinConstraint::UsingAlias(names, alias), _) => self.lower_using(&names, Some(&alias)),
            (ast::JoinConstraint::Natural, _) => JoinCondition::Natural,
            (ast::JoinConstraint::None, matching) => matching.map_or(JoinCondition::None, JoinCondition::On),
        };
        if let Some(reshape) = reshape {
            return self.reshape(reshape, relation, condition, out);
        }
        // sqlparser nests the joins after one that has no condition, but their conditions may use the tables before.
        if let (JoinCondition::None, RelationKind::Nested(inner), None) =
            (&condition, &mut relation.kind, &relation.alias)
            && inner.iter().all(|join| matches!(join.condition, JoinCondition::On(_) | JoinCondition::None))
        {
            inner[0].kind = kind;
            out.append(inner);
            return Ok(());
        }
        out.push(Join { kind, relation, condition });
        Ok(())
    }

    /// The `PIVOT` or its like that a join was made to stand for.
    fn reshape_of(&self, factor: &TableFactor) -> Option<Reshape> {
        let TableFactor::TableFunction { expr, .. } = factor else { return None };
        let (start, mut relations) = (self.grammar.span_of(expr)?.start, self.grammar.relations.borrow_mut());
        match relations.remove(&start)? {
            Special::Suffix(reshape) => Some(reshape),
            whole => relations.insert(start, whole).and(None),
        }
    }

    /// Reshapes all the joins so far, or only the last relation if that still waits for its condition.
    fn reshape(&self, reshape: Reshape, named: Relation, condition: JoinCondition, out: &mut Vec<Join>) -> Read<()> {
        self.deepen()?;
        let is_complete =
            |last: &Join| last.condition != JoinCondition::None || self.is_transact() && last.kind == JoinKind::Inner;
        let joins_all = out.len() > 1 && condition == JoinCondition::None && out.last().is_some_and(is_complete);
        let Join { kind, relation: input, .. } = match out.pop_if(|_| !joins_all) {
            Some(last) => last,
            None => {
                let span = out.iter().fold(named.span, |span, join| span.cover(join.relation.span));
                Join::of(Relation {
                    span,
                    kind: RelationKind::Nested(std::mem::take(out)),
                    alias: None,
                    columns: Vec::new(),
                })
            }
        };
        let relation = Relation { span: input.span.cover(named.span), kind: reshape(input), ..named };
        out.push(Join { kind, relation, condition });
        Ok(())
    }

    /// What `TABLE(value)` reads.
    fn table_of(&self, value: Expr) -> RelationKind {
        if let Some(Special::Whole(kind)) = self.grammar.relations.borrow_mut().remove(&value.span.start) {
            return kind;
        }
        match value.kind {
            ExprKind::Call(call) => RelationKind::Function { call, columns: Vec::new(), offset: None },
            ExprKind::Subquery(query) => RelationKind::Query(query),
            _ if self.is(Platform::Snowflake) => computed(value),
            _ => function(Path::from_elem(Name::bare("unnest"), 1), vec![Argument::of(value)], None),
        }
    }

    fn lower_relation(&mut self, factor: TableFactor) -> Read<Relation> {
        super::with_stack(|| {
            let (kind, span, alias) = self.lower_factor(factor)?;
            let (alias, columns) = alias.map(|alias| self.lower_alias(&alias)).unzip();
            let alias = alias.filter(|alias| !alias.name.text.is_empty());
            let placed = alias.as_ref().map(|alias| alias.span).filter(|alias| alias.end > 0);
            let span = placed.map_or(span, |alias| span.cover(alias));
            Ok(Relation { span, kind, alias, columns: columns.unwrap_or_default() })
        })
    }

    fn lower_factor(&mut self, factor: TableFactor) -> Read<(RelationKind, Span, Option<ast::TableAlias>)> {
        Ok(match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                let (path, span) = self.lower_path(&name);
                (self.named_table(path, span), span, alias)
            }
            TableFactor::Table {
                name,
                alias,
                args: Some(ast::TableFunctionArgs { args, .. }),
                with_ordinality,
                ..
            }
            | TableFactor::Function { name, args, with_ordinality, alias, lateral: _ } => {
                let (path, span) = self.lower_path(&name);
                let mut arguments = self.lower_arguments(&args)?;
                let last =
                    name.0.last().and_then(ast::ObjectNamePart::as_ident).map_or(0, |last| tokens::index(last.span));
                let span = span.cover(self.span_of(self.past(last + 1) - 1));
                match self.text(last) {
                    "IDENTIFIER" if arguments.len() == 1 => (computed(arguments.remove(0).value), span, alias),
                    _ => (function(path, arguments, ordinality(with_ordinality)), span, alias),
                }
            }
            TableFactor::Derived { subquery, alias, .. } => {
                let query = self.lower_query(*subquery)?;
                let span = query.span;
                (RelationKind::Query(Box::new(query)), span, alias)
            }
            TableFactor::TableFunction { expr, alias } => {
                let value = self.lower_expr(&expr)?;
                let span = value.span;
                (self.table_of(value), span, alias)
            }
            TableFactor::UNNEST { alias, array_exprs, with_offset, with_offset_alias, with_ordinality } => {
                let arrays = self.lower_exprs(&array_exprs)?;
                let span = arrays.iter().map(|array| array.span).reduce(Span::cover).unwrap_or_default();
                let offset = with_offset_alias.map(|alias| self.lower_ident(&alias).name);
                let offset = offset.or(with_offset.then(|| Name::bare("offset"))).or(ordinality(with_ordinality));
                let name = Path::from_elem(Name::bare("UNNEST"), 1);
                (function(name, arrays.into_iter().map(Argument::of).collect(), offset), span, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let mut joins = Vec::new();
                self.lower_joins(*table_with_joins, &mut joins)?;
                let span = joins.iter().map(|join| join.relation.span).reduce(Span::cover).unwrap_or_default();
                (RelationKind::Nested(joins), span, alias)
            }
            TableFactor::UnpivotExpr { expression, value_alias, attribute_alias } => {
                let value = self.lower_expr(&expression)?;
                let (span, offset) = (value.span, attribute_alias.map(|alias| self.lower_ident(&alias).name));
                let alias = ast::TableAlias { explicit: true, name: value_alias, columns: Vec::new(), at: None };
                let name = Path::from_elem(Name::bare("unnest"), 1);
                (function(name, vec![Argument::of(value)], offset), span, Some(alias))
            }
            // All but the last are rewritten to `TABLE(…)`.
            TableFactor::Pivot { .. }
            | TableFactor::Unpivot { .. }
            | TableFactor::MatchRecognize { .. }
            | TableFactor::JsonTable { .. }
            | TableFactor::OpenJsonTable { .. }
            | TableFactor::XmlTable { .. }
            | TableFactor::SemanticView { .. } => return self.expected("a table that lineal knows"),
        })
    }

    fn lower_using(&self, names: &[ast::ObjectName], alias: Option<&ast::Ident>) -> JoinCondition {
        let names = names.iter().filter_map(|name| name.0.last()?.as_ident()).map(|name| self.lower_ident(name));
        JoinCondition::Using(names.collect(), alias.map(|alias| self.lower_ident(alias).name))
    }

    /// A table, or a file that is read as one.
    fn named_table(&self, path: Path, span: Span) -> RelationKind {
        let file = |path: &Name| RelationKind::File { path: path.text.to_string(), columns: Vec::new() };
        let spelling = self.spelling(span);
        match &path[..] {
            [only] if spelling.starts_with('\'') && !self.is(Platform::Sqlite) => file(only),
            [only] if spelling.starts_with('@') && self.is(Platform::Snowflake) => file(only),
            [format, path]
                if path.quoted && path.text.contains('/') && FILE_FORMATS.has(&format.text.to_uppercase()) =>
            {
                file(path)
            }
            _ => RelationKind::Table(Box::new(self.object_of(path, span))),
        }
    }

    fn lower_arguments(&mut self, arguments: &[ast::FunctionArg]) -> Read<Vec<Argument>> {
        let mut lowered = Vec::new();
        for argument in arguments {
            let (name, value) = match argument {
                ast::FunctionArg::Named { name, arg, .. } => (Some(self.lower_ident(name).name), arg),
                ast::FunctionArg::ExprNamed { arg, .. } | ast::FunctionArg::Unnamed(arg) => (None, arg),
            };
            if let ast::FunctionArgExpr::Expr(value) = value {
                lowered.push(Argument { name, value: self.lower_expr(value)?, output: false });
            }
        }
        Ok(lowered)
    }
}

fn computed(name: Expr) -> RelationKind {
    let span = name.span;
    RelationKind::Table(Box::new(ObjectRef { name: ObjectName::default(), span, computed: Some(Box::new(name)) }))
}
