//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`. Their frames differ so much between dialects that we read those ourselves.

use lineal_model::Platform;

use super::cursor::{Read, Reader};
use crate::syntax::*;

impl Reader<'_, '_> {
    /// A query or a write, as a statement.
    pub(super) fn data_statement(&mut self) -> Read<StatementKind> {
        let mut query = self.query_or_write()?;
        if self.eat_any(&["INTO OUTFILE", "INTO DUMPFILE"]) {
            let path = self.expr()?;
            self.skip_to(&[]);
            return Ok(StatementKind::Unload { query: Box::new(query), path });
        }
        if self.eat("INTO") {
            let into = Some(Destination::Variables(self.list(Self::variable)?));
            match &mut query.body {
                Body::Select(select) => select.into = into,
                _ => query = Query::of_select(query.span, Select { into, ..Select::all_of(Relation::of_query(query)) }),
            }
        }
        Ok(match query.body {
            Body::Write(write) if query.with.is_empty() => write.kind,
            _ => StatementKind::Query(Box::new(query)),
        })
    }

    /// A query whose body and CTEs may be writes.
    pub(super) fn query_or_write(&mut self) -> Read<Query> {
        let start = self.position();
        let has_ctes = self.eat("WITH");
        let recursive = has_ctes && self.eat("RECURSIVE");
        let with = if has_ctes { self.list(Self::cte)? } else { Vec::new() };
        let own = self.position();
        let query = match self.write()? {
            Some(kind) => {
                Query::of(self.span_from(own), Body::Write(Box::new(Statement { span: self.span_from(own), kind })))
            }
            None => self.query()?,
        };
        let span = self.span_from(start);
        Ok(match (has_ctes, query.with.is_empty()) {
            (false, _) => query,
            (true, true) => Query { span, with, recursive, ..query },
            (true, false) => Query { with, recursive, ..Query::of(span, Body::Nested(Box::new(query))) },
        })
    }

    fn cte(&mut self) -> Read<Cte> {
        let (name, columns) = (self.ident()?, self.column_names()?);
        if self.eat("USING KEY") {
            self.skip_parentheses();
        }
        self.eat("AS");
        self.eat_any(&["NOT MATERIALIZED", "MATERIALIZED"]);
        self.expect("(")?;
        let query = if matches!(self.peek(), "INSERT" | "UPDATE" | "DELETE" | "MERGE") {
            self.query_or_write()?
        } else {
            self.query()?
        };
        self.expect(")")?;
        // `SEARCH DEPTH FIRST BY a SET b` and `CYCLE a SET b …`.
        while self.eat_any(&["SEARCH", "CYCLE"]) {
            self.skip_to(&["SET"]);
            self.skip_to(&[",", "CYCLE", "SELECT", "INSERT"]);
        }
        Ok(Cte { name, columns, query })
    }

    fn write(&mut self) -> Read<Option<StatementKind>> {
        super::with_stack(|| {
            Ok(Some(match self.peek() {
                "INSERT"
                    if matches!(
                        self.ahead(1 + usize::from(self.ahead(1) == "OVERWRITE")),
                        "ALL" | "FIRST" | "WHEN"
                    ) =>
                {
                    StatementKind::MultiInsert(Box::new(self.multi_insert()?))
                }
                "INSERT" if self.at("INSERT OVERWRITE DIRECTORY") || self.at("INSERT OVERWRITE LOCAL") => {
                    self.unload_directory()?
                }
                "INSERT" | "REPLACE" => StatementKind::Insert(Box::new(self.insert()?)),
                "UPDATE" => StatementKind::Update(Box::new(self.update()?)),
                "DELETE" => StatementKind::Delete(Box::new(self.delete()?)),
                "MERGE" => StatementKind::Merge(Box::new(self.merge()?)),
                "FROM" if self.at_shared_source() => self.shared_source()?,
                _ => return Ok(None),
            }))
        })
    }

    /// Passes over a write's keyword, and over what says only how it is to be done.
    fn verb(&mut self) {
        self.advance();
        loop {
            if self.at("OR") {
                self.seek(self.position() + 2);
            } else if self.at("TOP (") {
                self.seek(self.past(self.position() + 1));
                self.eat("PERCENT");
            } else if !self.eat_any(&[
                "LOW_PRIORITY",
                "HIGH_PRIORITY",
                "DELAYED",
                "IGNORE",
                "QUICK",
                "WITH SCHEMA EVOLUTION",
            ]) {
                return;
            }
        }
    }

    fn insert(&mut self) -> Read<Insert> {
        self.verb();
        let overwrite = self.eat("OVERWRITE");
        self.eat("INTO");
        self.eat("TABLE");
        let (table, selected) = if self.at("(") { self.queried_target()? } else { (self.object()?, Vec::new()) };
        let mut partition = self.partition()?;
        let has_alias = self.eat("AS") || (self.is(Platform::Oracle) && self.is_alias(self.position()));
        let alias = if has_alias { Some(self.ident()?) } else { None };
        // Teradata lets the values go without `VALUES`.
        let only_values = self.is(Platform::Teradata)
            && self.at("(")
            && !self.at_query()
            && self.text(self.past(self.position())) == ";";
        let mut columns = if only_values { Vec::new() } else { self.column_names()? };
        if columns.is_empty() {
            columns = selected;
        }
        partition.extend(self.partition()?);
        let by_name = self.eat("BY NAME");
        self.eat_any(&["BY POSITION", "OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE", "IF NOT EXISTS"]);
        self.after_phrase("REPLACE WHERE", Self::expr)?;
        self.after_phrase("REPLACE USING", Self::column_names)?;
        let mut output = self.outputs()?;
        let start = self.position();
        let row = if self.eat("SET") {
            let assignments = self.list(Self::column_assignment)?.into_iter();
            let named = |Assignment { mut targets, value }| {
                let name = targets.pop().and_then(|mut path: Path| path.pop()).unwrap_or_default();
                columns.push(Ident { name, span: value.span });
                value
            };
            Some(assignments.map(named).collect())
        } else if only_values {
            Some(self.enclosed(Self::expr)?)
        } else if self.at("VALUES") && self.is_word(start + 1) && self.ahead(1) != "ROW" {
            self.advance();
            let record = ExprKind::Name(self.variable()?);
            Some(vec![self.finish(start + 1, record)])
        } else {
            None
        };
        let rows = match row {
            Some(row) => Some(Rows::Query(Box::new(Query::of(self.span_from(start), Body::Values(vec![row]))))),
            None if self.eat_any(&["DEFAULT VALUES", "VALUES ( )"]) => None,
            None if matches!(self.peek(), "EXEC" | "EXECUTE") => Some(self.rows()?),
            None => Some(Rows::Query(Box::new(self.query()?))),
        };
        let upsert = self.upsert()?;
        output.extend(self.closing_clauses()?);
        Ok(Insert { table, alias, columns, rows, by_name, overwrite, partition, upsert, output })
    }

    /// The table and columns behind `INSERT INTO (SELECT a, b FROM t)`, or behind such a query in `OPENQUERY`.
    fn queried_target(&mut self) -> Read<(ObjectRef, Vec<Ident>)> {
        let (start, mut server) = (self.position(), None);
        let query = if self.ahead(2) == "OPENQUERY" {
            self.seek(start + 4);
            server = Some(self.ident()?.name);
            self.expect(",")?;
            self.query_in_string()?
        } else {
            Some(Box::new(self.enclosed_query()?))
        };
        self.seek(start);
        if let Some(Body::Select(select)) = query.map(|query| query.body)
            && let [Join { relation: Relation { kind: RelationKind::Table(table), .. }, .. }] = &select.from[..]
        {
            let mut table = (**table).clone();
            table.name.server = server.or(table.name.server);
            let columns = select.items.iter().map(|item| match item {
                Item::Value { value, .. } => Some(self.label_of(value)),
                _ => None,
            });
            let columns = columns.collect::<Option<_>>().unwrap_or_default();
            self.skip();
            return Ok((table, columns));
        }
        self.expected("a table, or a query of one")
    }

    fn partition(&mut self) -> Read<Vec<(Ident, Option<Expr>)>> {
        if !self.eat("PARTITION") {
            return Ok(Vec::new());
        }
        let columns = self.enclosed(|reader| Ok((reader.ident()?, reader.after_phrase("=", Self::expr)?)))?;
        // Elsewhere these are the names of partitions.
        Ok(if self.is(Platform::Databricks) { columns } else { Vec::new() })
    }

    fn upsert(&mut self) -> Read<Option<Upsert>> {
        let mut upsert = Upsert::default();
        if self.eat("AS") {
            (upsert.alias, upsert.columns) = (Some(self.ident()?), self.column_names()?);
        }
        if self.eat("ON DUPLICATE KEY UPDATE") {
            upsert.assignments = self.list(Self::column_assignment)?;
        }
        while self.eat("ON CONFLICT") {
            if self.at("(") {
                let keys = self.enclosed(|reader| {
                    let key = reader.expr()?;
                    reader.skip_to(&[","]);
                    Ok(matches!(key.kind, ExprKind::Name(_)).then(|| reader.label_of(&key)))
                })?;
                upsert.keys.extend(keys.into_iter().flatten());
            }
            self.skip_to(&["DO"]);
            if !self.eat("DO NOTHING") {
                self.expect("DO UPDATE SET")?;
                upsert.assignments.extend(self.list(Self::column_assignment)?);
                upsert.filter = self.after_phrase("WHERE", Self::expr)?;
            }
        }
        Ok(Some(upsert).filter(|upsert| !upsert.assignments.is_empty()))
    }

    /// `OUTPUT` and `RETURNING` clauses.
    fn outputs(&mut self) -> Read<Vec<Output>> {
        let mut outputs = Vec::new();
        while self.eat_any(&["OUTPUT", "RETURNING", "THEN RETURN"]) || self.is(Platform::Oracle) && self.eat("RETURN") {
            let mut output = Output { items: self.list(Self::select_item)?, into: None, columns: Vec::new() };
            if self.eat("INTO") {
                output.into = Some(match self.is_transact() {
                    true => Destination::Table { name: self.object()?, temporary: false },
                    false => Destination::Variables(self.list(Self::variable)?),
                });
                output.columns = self.column_names()?;
            }
            outputs.push(output);
        }
        Ok(outputs)
    }

    /// What may end any write. Only its output bears on lineage.
    fn closing_clauses(&mut self) -> Read<Vec<Output>> {
        let outputs = self.outputs()?;
        self.after_phrase("ORDER BY", Self::sort_keys)?;
        self.after_phrase("LIMIT", Self::expr)?;
        if self.eat_any(&["LOG ERRORS", "LOGGING"]) {
            self.skip_to(&[]);
        }
        Ok(outputs)
    }

    fn column_assignment(&mut self) -> Read<Assignment> {
        let start = self.position();
        if self.is(Platform::Oracle) && self.eat("ROW =") {
            let record = ExprKind::Name(self.variable()?);
            return Ok(Assignment { targets: Vec::new(), value: self.finish(start + 2, record) });
        }
        let mut targets = if self.at("(") { self.enclosed(Self::path)? } else { vec![self.variable()?] };
        let (span, Some(first)) = (self.span_from(start), targets.first_mut()) else {
            return self.expected("a column");
        };
        // `column.modify(…)` and `column.WRITE(…)`.
        let is_method = self.at("(") && first.len() > 1;
        first.truncate(first.len() - usize::from(is_method));
        let kind = if first[0].text.starts_with('@') {
            ExprKind::Variable(first[0].text.clone())
        } else {
            ExprKind::Name(first.clone())
        };
        let own = Expr { span, kind };
        if is_method {
            let operands = [own].into_iter().chain(self.enclosed(Self::expr)?).collect();
            return Ok(Assignment { targets, value: self.finish(start, ExprKind::Operation(operands)) });
        }
        // `@x = column = value`.
        if self.is_transact() && self.text(start).starts_with('@') && self.at("=") && self.ahead(2) == "=" {
            self.advance();
            targets.push(self.path()?);
        }
        Ok(Assignment { targets, value: self.assigned_value(|| own)? })
    }

    fn update(&mut self) -> Read<Update> {
        let has_top = self.ahead(1) == "TOP";
        self.verb();
        let target = self.joins()?;
        // Teradata has its `FROM` before the `SET`.
        let mut from = self.after_phrase("FROM", Self::joins)?.unwrap_or_default();
        self.expect("SET")?;
        let assignments = self.list(Self::column_assignment)?;
        let mut output = self.outputs()?;
        from.extend(self.after_phrase("FROM", Self::joins)?.into_iter().flatten());
        let filter = self.after_phrase("WHERE", Self::expr)?;
        self.eat("ALL");
        // The insert of Teradata's `UPDATE … ELSE INSERT` is read as the next statement.
        if self.is(Platform::Teradata) && self.at("ELSE INSERT") {
            self.advance();
        }
        let limited = has_top || matches!(self.peek(), "ORDER" | "LIMIT");
        output.extend(self.closing_clauses()?);
        Ok(Update { target, assignments, from, filter, limited, output })
    }

    fn delete(&mut self) -> Read<Delete> {
        let has_top = self.ahead(1) == "TOP";
        self.verb();
        self.eat("FROM");
        let targets = self.list(|reader| {
            if reader.ahead(1) == "." && reader.ahead(2) == "*" {
                let table = reader.object()?;
                return reader.expect(". *").map(|()| Relation::of_table(table));
            }
            reader.relation()
        })?;
        let mut output = self.outputs()?;
        let from = if self.eat_any(&["FROM", "USING"]) { self.joins()? } else { Vec::new() };
        let filter = self.after_phrase("WHERE", Self::expr)?;
        self.eat("ALL");
        let limited = has_top || matches!(self.peek(), "ORDER" | "LIMIT");
        output.extend(self.closing_clauses()?);
        Ok(Delete { targets, from, filter, limited, output })
    }

    fn merge(&mut self) -> Read<Merge> {
        self.verb();
        self.eat("INTO");
        let target = self.relation()?;
        self.expect("USING")?;
        let source = self.joins()?;
        let on = match source.last().map(|last| &last.condition) {
            // A last join that needs no condition has taken this one.
            Some(JoinCondition::On(on)) if !self.at("ON") => on.clone(),
            _ if self.at("USING") => self.expect("USING").and_then(|()| self.expr())?,
            _ => self.expect("ON").and_then(|()| self.expr())?,
        };
        let mut clauses = Vec::new();
        // Redshift's short form.
        if self.eat("REMOVE DUPLICATES") {
            clauses.push(MergeClause { by_source: false, conditions: Vec::new(), action: MergeAction::AllByPosition });
        }
        while self.at("WHEN MATCHED") || self.at("WHEN NOT MATCHED") {
            clauses.push(self.merge_clause()?);
        }
        Ok(Merge { target, source, on, clauses, output: self.closing_clauses()? })
    }

    fn merge_clause(&mut self) -> Read<MergeClause> {
        self.eat_any(&["WHEN MATCHED", "WHEN NOT MATCHED"]);
        self.eat("BY TARGET");
        let by_source = self.eat("BY SOURCE");
        let mut conditions = Vec::from_iter(self.after_phrase("AND", Self::expr)?);
        self.expect("THEN")?;
        let action = if self.eat_any(&[
            "UPDATE SET *",
            "INSERT *",
            "UPDATE ALL BY NAME",
            "INSERT ALL BY NAME",
            "UPDATE BY NAME",
            "INSERT BY NAME",
        ]) {
            MergeAction::AllByName(self.after_phrase("EXCEPT", Self::column_names)?.unwrap_or_default())
        } else if self.eat("UPDATE SET") {
            MergeAction::Update(self.list(Self::column_assignment)?)
        } else if self.eat_any(&["DELETE", "DO NOTHING", "INSERT DEFAULT VALUES"]) {
            MergeAction::Delete
        } else if self.eat("INSERT") {
            let is_listed =
                self.at("(") && (self.text(self.past(self.position())) != ";" || !self.is(Platform::Teradata));
            let columns = if is_listed { self.column_names()? } else { Vec::new() };
            self.eat_any(&["OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE"]);
            self.eat_any(&["VALUES", "ROW"]);
            match self.at("(") {
                true => MergeAction::Insert { columns, values: self.enclosed(Self::expr)? },
                false => MergeAction::AllByPosition,
            }
        } else {
            self.expect("UPDATE").map(|()| MergeAction::AllByPosition)?
        };
        while self.eat_any(&["WHERE", "DELETE WHERE"]) {
            conditions.push(self.expr()?);
        }
        Ok(MergeClause { by_source, conditions, action })
    }

    /// Oracle's and Snowflake's `INSERT ALL` and `INSERT FIRST`.
    fn multi_insert(&mut self) -> Read<MultiInsert> {
        self.advance();
        self.eat("OVERWRITE");
        let is_first = self.eat("FIRST");
        self.eat("ALL");
        let (mut targets, mut earlier, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if self.eat("WHEN") {
                let own = self.expr()?;
                self.expect("THEN")?;
                earlier.push(own.clone());
                conditions = if is_first { earlier.clone() } else { vec![own] };
            } else if self.eat("ELSE") {
                conditions = earlier.clone();
            } else if self.eat("INTO") {
                let table = self.object()?;
                if self.is_alias(self.position()) {
                    self.advance();
                }
                let columns = self.column_names()?;
                let values = self.after_phrase("VALUES", |reader| reader.enclosed(Self::expr))?.unwrap_or_default();
                targets.push(InsertTarget { conditions: conditions.clone(), table, columns, values });
            } else {
                return Ok(MultiInsert { source: self.query()?, targets });
            }
        }
    }

    fn at_shared_source(&self) -> bool {
        let mut at = self.position();
        while at < self.token_count() && !matches!(self.text(at), "INSERT" | "SELECT" | ";" | ")") {
            at = self.past(at);
        }
        self.text(at) == "INSERT"
    }

    /// Spark's `FROM source INSERT … SELECT … INSERT … SELECT …`.
    fn shared_source(&mut self) -> Read<StatementKind> {
        self.advance();
        let (from, mut body) = (self.joins()?, Vec::new());
        while self.at("INSERT") {
            let start = self.position();
            let mut insert = self.insert()?;
            if let Some(Rows::Query(query)) = &mut insert.rows
                && let Body::Select(select) = &mut query.body
            {
                select.from.splice(..0, from.iter().cloned());
            }
            body.push(Statement { span: self.span_from(start), kind: StatementKind::Insert(Box::new(insert)) });
        }
        Ok(StatementKind::Block { body, handlers: Vec::new() })
    }
}
