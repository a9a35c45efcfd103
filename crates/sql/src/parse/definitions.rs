//! `CREATE`, `ALTER`, `DROP` and `RENAME`.

use lineal_model::{Name, Platform};

use super::cursor::{Read, Reader};
use super::statements::{Kinds, one};
use super::words::Words;
use crate::syntax::*;

/// What can stand between `CREATE` and the kind of object.
static MODIFIERS: Words = Words::new(
    "OR REPLACE ALTER REFRESH GLOBAL LOCAL PRIVATE PUBLIC UNLOGGED TRANSIENT SECURE RECURSIVE MATERIALIZED EXTERNAL \
     FOREIGN VIRTUAL DYNAMIC ICEBERG HYBRID SET MULTISET FORCE NO NOFORCE EDITIONABLE NONEDITIONABLE EDITIONING \
     CONSTRAINT STREAMING LIVE SNAPSHOT AGGREGATE REMOTE SQL SECURITY INVOKER MERGE TEMPTABLE UNDEFINED ALGORITHM =",
);

/// Moving a table to another schema.
fn moved(table: &ObjectRef, schema: Name) -> Alteration {
    let mut moved = table.clone();
    moved.name.schema = Some(schema);
    Alteration::Rename(Box::new(moved))
}

impl Reader<'_, '_> {
    pub(super) fn definition(&mut self) -> Read<Kinds> {
        let (start, alters) = (self.position(), self.at("ALTER"));
        self.eat_any(&["CREATE", "ALTER"]);
        let mut temporary = false;
        loop {
            if self.eat_any(&["TEMP", "TEMPORARY", "VOLATILE"]) {
                temporary = true;
            } else if self.eat("DEFINER") {
                self.skip_to(&["SQL", "VIEW", "PROCEDURE", "FUNCTION", "TRIGGER", "EVENT"]);
            } else if MODIFIERS.has(self.peek()) {
                self.advance();
            } else {
                break;
            }
        }
        let redefines = !alters || self.is_transact();
        match self.peek() {
            "TABLE" | "VIEW" if alters && !self.at_view_text(start) => self.alter_table(start),
            "SESSION" if self.at("SESSION SET CURRENT_SCHEMA") => {
                self.seek(self.position() + 3);
                self.use_schema(start)
            }
            "SCHEMA" if self.ahead(2) == "TRANSFER" => self.transfer_schema(start),
            "VIEW" if self.ahead(1) != "LOG" || self.ahead(2) != "ON" => self.view(start, temporary).map(one),
            "PROC" | "PROCEDURE" if redefines => self.routine(RoutineKind::Procedure, temporary),
            "FUNCTION" if redefines => self.routine(RoutineKind::Function, temporary),
            "TRIGGER" if redefines => self.routine(RoutineKind::Trigger, temporary),
            _ if alters => self.quiet(start),
            "TABLE" if self.ahead(1) == "FUNCTION" && self.is(Platform::BigQuery) => {
                self.advance();
                self.routine(RoutineKind::Function, temporary)
            }
            "TABLE"
                if (start..self.position()).any(|index| self.text(index) == "DYNAMIC") && self.ahead(2) != "CLONE" =>
            {
                self.view(start, temporary).map(one)
            }
            "TABLE" => self.table(start, temporary).map(|table| one(StatementKind::CreateTable(Box::new(table)))),
            "MACRO" if self.is(Platform::DuckDb) => self.routine(RoutineKind::Function, temporary),
            "MACRO" | "TASK" | "PIPE" => self.routine(RoutineKind::Procedure, temporary),
            "EVENT" if self.is(Platform::MySql) => self.routine(RoutineKind::Procedure, temporary),
            "PACKAGE" => self.package().map(one),
            "TYPE" if self.ahead(1) == "BODY" => self.package().map(one),
            "TYPE" => self.table_type(start),
            "SYNONYM" => {
                let name = Box::new(self.new_name()?);
                self.expect("FOR")?;
                Ok(one(StatementKind::CreateSynonym { name, target: Box::new(self.object()?) }))
            }
            "RULE" if !self.is_transact() => self.rule(),
            "STREAM" => self.stream(start),
            _ => self.quiet(start),
        }
    }

    /// Whether an `ALTER VIEW` gives the view a new query.
    fn at_view_text(&self, start: usize) -> bool {
        self.at("VIEW")
            && (self.is_transact() || (start..self.statement_end(start)).any(|index| self.text(index) == "SELECT"))
    }

    /// The name after the kind of object.
    pub(super) fn new_name(&mut self) -> Read<ObjectRef> {
        self.advance();
        self.eat_any(&["IF NOT EXISTS", "IF EXISTS"]);
        if self.is(Platform::Postgres) {
            self.eat("ONLY");
        }
        self.object()
    }

    fn table(&mut self, start: usize, temporary: bool) -> Read<CreateTable> {
        let mut table = CreateTable { name: self.new_name()?, temporary, ..CreateTable::default() };
        let end = self.statement_end(start);
        // The list follows the name, or Teradata's options after it.
        let mut may_list = self.at("(") || self.at(",");
        while self.position() < end {
            if table.query.is_none() && (self.at("SELECT") || self.at("(") && self.at_query()) {
                table.query = Some(self.query()?);
            } else if may_list && self.at("(") {
                (table.columns, table.like) = self.column_list()?;
                may_list = false;
            } else if self.eat_any(&["LIKE", "PARTITION OF", "INHERITS ("]) {
                table.like = Some(self.object()?);
            } else if self.eat("CLONE") || self.is(Platform::BigQuery) && self.eat("COPY") {
                table.query = Some(Query::of_table(self.object()?));
            } else if self.at("PARTITIONED BY (") {
                self.seek(self.position() + 2);
                table.columns.extend(self.partition_columns()?);
            } else if self.eat_any(&[
                "WITH NO DATA",
                "STORED AS",
                "DEFINED AS",
                "AS OF",
                "AS NODE",
                "AS EDGE",
                "AS FILETABLE",
            ]) {
                table.empty |= self.text(self.position() - 1) == "DATA";
            } else if self.at("AS") && table.query.is_none() {
                self.advance();
                may_list = false;
                if self.at_query() {
                    table.query = Some(self.query_or_write()?);
                } else if self.is(Platform::Teradata) || self.eat("CLONE OF") {
                    table.query = Some(Query::of_table(self.object()?));
                } else if table.columns.is_empty() {
                    return self.expected("a query");
                }
            } else {
                self.note_location(&mut table);
                self.skip();
            }
        }
        Ok(table)
    }

    /// Spark's `CACHE TABLE`, which makes a temporary table if it has a query.
    pub(super) fn cache(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        self.eat("LAZY");
        let table = self.table(start, true)?;
        Ok(if table.query.is_some() { one(StatementKind::CreateTable(Box::new(table))) } else { Kinds::new() })
    }

    /// The change that a call makes, if it is `sp_rename 'table.column', 'name', 'COLUMN'`.
    pub(super) fn column_renaming(&self, call: &StatementKind) -> Option<StatementKind> {
        let StatementKind::Call { routine, arguments, .. } = call else { return None };
        let text = |position: usize| match &arguments.get(position)?.value {
            Expr { kind: ExprKind::Text(text), span } => Some((text.as_str(), *span)),
            _ => None,
        };
        if !routine.name.name.text.eq_ignore_ascii_case("sp_rename") || !text(2)?.0.eq_ignore_ascii_case("column") {
            return None;
        }
        let ((old, span), (new, new_span)) = (text(0)?, text(1)?);
        let old = lineal_model::ObjectName::parse(old);
        let table = [old.server, old.database, Some(old.schema?)].into_iter().flatten().collect();
        let change =
            Alteration::RenameColumn(Ident { name: old.name, span }, Ident { name: Name::bare(new), span: new_span });
        Some(StatementKind::AlterTable { table: Box::new(self.object_of(table, span)), change })
    }

    /// Those of Hive's partition columns that have a type, and so are new.
    fn partition_columns(&mut self) -> Read<Vec<ColumnDefinition>> {
        let columns = self.column_list()?.0;
        Ok(columns.into_iter().filter(|column| column.data_type.is_some()).collect())
    }

    /// Looks for the path of an external table in the next option, or list of options.
    fn note_location(&self, table: &mut CreateTable) {
        let (start, end) = (self.position(), self.past(self.position()));
        let is_key = |index: &usize| matches!(self.text(*index), "LOCATION" | "URIS" | "PATH" | "FILENAME");
        if let Some(key) = (start..end).find(is_key) {
            let stage = |index| Some(self.spelling(self.span_of(index))).filter(|text| text.starts_with('@'));
            table.location = (key + 1..key + 4).find_map(|index| self.string(index).or(stage(index))).map(String::from);
        }
    }

    fn table_type(&mut self, start: usize) -> Read<Kinds> {
        let name = self.new_name()?;
        if !self.eat_any(&["AS TABLE", "AS OBJECT", "IS OBJECT", "AS"]) || !self.at("(") {
            return self.quiet(start);
        }
        let table = CreateTable { name, is_type: true, columns: self.column_list()?.0, ..CreateTable::default() };
        self.skip_statement(start);
        Ok(one(StatementKind::CreateTable(Box::new(table))))
    }

    fn view(&mut self, start: usize, temporary: bool) -> Read<StatementKind> {
        let recursive = self.text(self.position() - 1) == "RECURSIVE";
        let name = self.new_name()?;
        self.eat("COPY GRANTS");
        let columns = if self.at("(") { self.column_list()?.0 } else { Vec::new() };
        self.skip_to(&["AS"]);
        while self.text(self.position() - 1) == "EXECUTE" {
            self.advance();
            self.skip_to(&["AS"]);
        }
        self.expect("AS")?;
        let mut query = if self.eat("REPLICA OF") { Query::of_table(self.object()?) } else { self.query_or_write()? };
        if matches!(self.peek(), "WITH") {
            self.skip_statement(start.max(self.position() - 1));
        }
        let columns: Vec<_> = columns.into_iter().map(|column| column.name).collect();
        if recursive {
            let own = Ident { name: name.name.name.clone(), span: name.span };
            let all = Query::of_table(self.object_of(Path::from_elem(own.name.clone(), 1), query.span));
            query = Query { with: vec![Cte { name: own, columns: columns.clone(), query }], recursive, ..all };
        }
        Ok(StatementKind::CreateView(Box::new(CreateView { name, temporary, columns, query })))
    }

    /// A Snowflake stream shows the changed rows of its table, and so stands for it.
    fn stream(&mut self, start: usize) -> Read<Kinds> {
        let name = self.new_name()?;
        self.skip_to(&["ON"]);
        if !self.eat_any(&["ON TABLE", "ON VIEW", "ON EXTERNAL TABLE", "ON DYNAMIC TABLE"]) {
            return self.quiet(start);
        }
        let target = Box::new(self.object()?);
        self.skip_statement(start);
        Ok(one(StatementKind::CreateSynonym { name: Box::new(name), target }))
    }

    /// T-SQL's `ALTER SCHEMA s TRANSFER t`.
    fn transfer_schema(&mut self, start: usize) -> Read<Kinds> {
        self.advance();
        let schema = self.ident()?.name;
        self.advance();
        if !self.eat("OBJECT ::") && (self.ahead(1) == "::" || self.at("XML SCHEMA")) {
            return self.quiet(start);
        }
        let table = Box::new(self.object()?);
        Ok(one(StatementKind::AlterTable { change: moved(&table, schema), table }))
    }

    fn alter_table(&mut self, start: usize) -> Read<Kinds> {
        let table = Box::new(self.new_name()?);
        let end = self.statement_end(start);
        if self.eat("SET SCHEMA") {
            return Ok(one(StatementKind::AlterTable { change: moved(&table, self.ident()?.name), table }));
        }
        if self.eat("APPEND FROM") {
            let source = Box::new(self.object()?);
            self.seek(end);
            return Ok(one(StatementKind::AlterTable { table: source, change: Alteration::SwitchTo(table) }));
        }
        let mut changes = Kinds::new();
        self.eat_any(&["WITH CHECK", "WITH NOCHECK"]);
        while self.position() < end {
            changes.extend(self.alteration()?.map(|change| StatementKind::AlterTable { table: table.clone(), change }));
            while self.position() < end && !self.eat(",") {
                self.skip();
            }
        }
        Ok(changes)
    }

    fn alteration(&mut self) -> Read<Option<Alteration>> {
        let is_other = |reader: &Self| {
            reader.at_constraint()
                || matches!(
                    reader.peek(),
                    "INDEX"
                        | "KEY"
                        | "UNIQUE"
                        | "PARTITION"
                        | "SUBPARTITION"
                        | "DEFAULT"
                        | "PERIOD"
                        | "ROW"
                        | "SEARCH"
                        | "CLUSTERING"
                        | "CHECK"
                        | "DISTKEY"
                        | "SORTKEY"
                        | "DISTSTYLE"
                        | "ALL"
                )
        };
        let verb = lineal_model::Str::from(self.peek());
        self.advance();
        let is_column = self.eat_any(&["COLUMNS", "COLUMN"]);
        self.eat_any(&["IF NOT EXISTS", "IF EXISTS"]);
        // A change to a field of a column leaves the column as it is.
        if self.ahead(1) == "." && (is_column || verb == "CHANGE") {
            return Ok(None);
        }
        if !is_column && !matches!(&*verb, "SWITCH" | "EXCHANGE") && is_other(self) {
            return Ok(None);
        }
        Ok(Some(match &*verb {
            "ADD" if self.at("(") => Alteration::AddColumns(self.column_list()?.0),
            "ADD" => Alteration::AddColumns(self.continued(Self::column_definition)?),
            "DROP" if self.at("(") => Alteration::DropColumns(self.column_names()?),
            "DROP" if is_column || !self.is_transact() => Alteration::DropColumns(self.continued(Self::ident)?),
            "ALTER" | "MODIFY"
                if !matches!(self.ahead(1), "DROP" | "ADD" | "RESTART")
                    && (self.ahead(1) != "SET" || self.ahead(2) == "DATA") =>
            {
                self.eat("(");
                let column = self.column_definition()?;
                return Ok(column.data_type.is_some().then(|| Alteration::ChangeColumn(Box::new(column))));
            }
            "CHANGE" => Alteration::RenameColumn(self.ident()?, self.ident()?),
            "RENAME" if is_column || self.ahead(1) == "TO" => {
                let old = self.ident()?;
                self.expect("TO")?;
                Alteration::RenameColumn(old, self.ident()?)
            }
            "RENAME" => {
                self.eat_any(&["TO", "AS"]);
                Alteration::Rename(Box::new(self.object()?))
            }
            "SWAP" | "EXCHANGE" => {
                self.skip_to(&["WITH"]);
                self.eat_any(&["WITH TABLE", "WITH"]);
                Alteration::Swap(Box::new(self.object()?))
            }
            "SWITCH" => {
                self.skip_to(&["TO"]);
                self.expect("TO")?;
                Alteration::SwitchTo(Box::new(self.object()?))
            }
            _ => return Ok(None),
        }))
    }

    /// One column, and those after it that repeat no verb, as in T-SQL's `ADD a int, b int`.
    fn continued<T>(&mut self, read: fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.at(",")
            && !matches!(
                self.ahead(1),
                "ADD" | "DROP" | "ALTER" | "MODIFY" | "CHANGE" | "RENAME" | "ALGORITHM" | "LOCK"
            )
        {
            self.advance();
            if self.at_constraint() {
                break;
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    pub(super) fn drop_objects(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        self.eat_any(&["TEMPORARY", "MATERIALIZED", "EXTERNAL", "FOREIGN", "DYNAMIC"]);
        if !self.eat_any(&["TABLE", "VIEW"]) || self.at("FUNCTION") || self.at("LOG ON") {
            return self.quiet(start);
        }
        self.eat("IF EXISTS");
        let objects = self.list(Self::object)?;
        self.skip_statement(start);
        Ok(one(StatementKind::Drop(objects)))
    }

    pub(super) fn rename(&mut self) -> Read<Kinds> {
        let start = self.position();
        self.advance();
        if !self.eat_any(&["TABLE", "TABLES", "VIEW", "OBJECT ::", "OBJECT"]) && !self.is(Platform::Oracle) {
            return self.quiet(start);
        }
        let renames = self.list(|reader| {
            let table = Box::new(reader.object()?);
            reader.eat_any(&["TO", "AS"]);
            Ok(StatementKind::AlterTable { table, change: Alteration::Rename(Box::new(reader.object()?)) })
        })?;
        Ok(Kinds::from_vec(renames))
    }
}
