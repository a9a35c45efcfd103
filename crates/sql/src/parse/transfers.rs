//! Statements that move rows between tables and files.

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use crate::syntax::*;

impl Reader<'_, '_> {
    pub(super) fn transfer(&mut self) -> Read<Kinds> {
        let start = self.position();
        let kind = if self.eat("BULK INSERT") {
            let table = Box::new(self.object()?);
            self.expect("FROM")?;
            Some(StatementKind::Load { table, columns: Vec::new(), path: self.operand()? })
        } else if self.eat("COPY INTO") {
            self.copy_into()?
        } else if !self.at("COPY FILES") && self.eat("COPY") {
            self.copy()?
        } else if self.eat_any(&["LOAD DATA", "LOAD XML"]) {
            Some(self.load_data(start)?)
        } else if self.eat("UNLOAD (") {
            let query = self.query_in_string()?;
            self.expect(") TO")?;
            let path = self.file()?;
            query.map(|query| StatementKind::Unload { query, path })
        } else if self.eat("EXPORT DATA") {
            let path = self.path_in(start, "URI")?;
            self.skip_to(&["AS"]);
            self.expect("AS")?;
            Some(StatementKind::Unload { query: Box::new(self.query()?), path })
        } else {
            None
        };
        self.skip_statement(start);
        Ok(kind.map(one).unwrap_or_default())
    }

    /// The query that the next token, a string, holds.
    pub(super) fn query_in_string(&mut self) -> Read<Option<Box<Query>>> {
        Ok(self.body_in_string(false)?.into_iter().find_map(|statement| match statement.kind {
            StatementKind::Query(query) => Some(query),
            _ => None,
        }))
    }

    /// A string or a stage.
    fn file(&mut self) -> Read<Expr> {
        let start = self.position();
        let path = self.ident()?.name.text;
        Ok(self.finish(start, ExprKind::Text(path)))
    }

    /// The first string after the word `key`, in the statement at `start`.
    fn path_in(&mut self, start: usize, key: &str) -> Read<Expr> {
        let mut after = (start..self.statement_end(start)).skip_while(|&index| !self.text(index).starts_with(key));
        match after.find_map(|index| Some((index, self.string(index)?))) {
            Some((index, path)) => Ok(Expr { span: self.span_of(index), kind: ExprKind::Text(path.into()) }),
            None => self.expected("the path of a file"),
        }
    }

    /// A table, or a query in parentheses.
    fn exported(&mut self) -> Read<Box<Query>> {
        Ok(Box::new(if self.at("(") { self.enclosed_query()? } else { Query::of_table(self.object()?) }))
    }

    /// PostgreSQL's `COPY`. The client's own input and output are no files.
    fn copy(&mut self) -> Read<Option<StatementKind>> {
        let query = if self.at("(") {
            self.exported()?
        } else {
            let (table, columns) = (self.object()?, self.column_names()?);
            if self.eat("FROM") {
                let path = self.string(self.position()).is_some().then(|| self.file()).transpose()?;
                return Ok(path.map(|path| StatementKind::Load { table: Box::new(table), columns, path }));
            }
            let mut query = Query::of_table(table);
            if let (Body::Select(select), false) = (&mut query.body, columns.is_empty()) {
                let value = |Ident { name, span }| Expr { span, kind: ExprKind::Name(Path::from_elem(name, 1)) };
                select.items =
                    columns.into_iter().map(|column| Item::Value { value: value(column), alias: None }).collect();
            }
            Box::new(query)
        };
        self.expect("TO")?;
        let path = self.string(self.position()).is_some().then(|| self.file()).transpose()?;
        Ok(path.map(|path| StatementKind::Unload { query, path }))
    }

    /// With no `FROM`, it loads from the table's own stage, which has no name.
    fn copy_into(&mut self) -> Read<Option<StatementKind>> {
        if self.string(self.position()).is_some() || self.spelling(self.span_of(self.position())).starts_with('@') {
            let path = self.file()?;
            self.expect("FROM")?;
            return Ok(Some(StatementKind::Unload { query: self.exported()?, path }));
        }
        let (table, columns) = (self.object()?, self.column_names()?);
        if !self.eat("FROM") {
            return Ok(None);
        }
        if !self.at("(") {
            return Ok(Some(StatementKind::Load { table: Box::new(table), columns, path: self.file()? }));
        }
        let rows = Some(Rows::Query(self.exported()?));
        let (partition, output) = (Vec::new(), Vec::new());
        let insert = Insert {
            table,
            alias: None,
            columns,
            rows,
            by_name: false,
            overwrite: false,
            partition,
            upsert: None,
            output,
        };
        Ok(Some(StatementKind::Insert(Box::new(insert))))
    }

    /// MySQL's, Hive's and BigQuery's `LOAD DATA`.
    fn load_data(&mut self, start: usize) -> Read<StatementKind> {
        let in_list = matches!(self.peek(), "INTO" | "OVERWRITE");
        let path = self.path_in(start, if in_list { "URIS" } else { "LOAD" })?;
        self.skip_to(&["INTO", "OVERWRITE"]);
        while self.eat_any(&["OVERWRITE", "INTO", "TEMP", "TABLE"]) {}
        let table = Box::new(self.object()?);
        if self.eat("PARTITION") {
            self.skip_parentheses();
        }
        self.skip_to(&["(", "FROM"]);
        Ok(StatementKind::Load { table, columns: self.column_names()?, path })
    }

    /// Databricks' `APPLY CHANGES INTO t FROM s KEYS (…) … COLUMNS …`, which merges the columns by name.
    pub(super) fn apply_changes(&mut self) -> Read<StatementKind> {
        let start = self.position();
        self.expect("APPLY CHANGES INTO")?;
        let target = Relation::of_table(self.object()?);
        self.expect("FROM")?;
        let is_enclosed = self.eat("(");
        let mut select = Select::all_of(Relation::of_table(self.object()?));
        self.seek(self.position() + usize::from(is_enclosed));
        self.expect("KEYS")?;
        let keys = self.expr()?;
        select.filters.push(keys);
        self.skip_to(&["COLUMNS"]);
        if self.eat("COLUMNS") {
            let is_enclosed = self.eat("(");
            select.items = self.list(Self::select_item)?;
            self.seek(self.position() + usize::from(is_enclosed));
        }
        self.skip_statement(start);
        let source = vec![Join::of(Relation::of_query(Query::of_select(self.span_from(start), select)))];
        let clauses =
            vec![MergeClause { by_source: false, conditions: Vec::new(), action: MergeAction::AllByName(Vec::new()) }];
        let on = self.finish(start, ExprKind::Constant);
        Ok(StatementKind::Merge(Box::new(Merge { target, source, on, clauses, output: Vec::new() })))
    }

    /// Spark's `INSERT OVERWRITE DIRECTORY 'path' … query`.
    pub(super) fn unload_directory(&mut self) -> Read<StatementKind> {
        let path = self.path_in(self.position(), "DIRECTORY")?;
        self.skip_to(&["SELECT", "WITH"]);
        Ok(StatementKind::Unload { query: Box::new(self.query()?), path })
    }
}
