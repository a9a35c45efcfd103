//! Table functions with a syntax of their own. They are rewritten to stand inside `TABLE(…)`, where sqlparser asks for
//! an expression, and so hands them to us.

use lineal_model::Name;

use super::cursor::{Read, Reader};
use super::words::Words;
use crate::syntax::*;

pub(super) static TABLE_FUNCTIONS: Words = Words::new(
    "OPENJSON OPENXML OPENQUERY OPENROWSET JSON_TABLE XMLTABLE CHANGETABLE CONTAINSTABLE FREETEXTTABLE PREDICT",
);

impl Reader<'_, '_> {
    pub(super) fn at_table_function(&self, index: usize) -> bool {
        index >= 2
            && self.text(index - 2) == "TABLE"
            && self.text(index - 1) == "("
            && TABLE_FUNCTIONS.has(self.text(index))
    }

    /// Reads from the `(` after the function's name, and puts the relation by for the `FROM` list to find.
    pub(super) fn table_function(&mut self, name: Path) -> Read<ExprKind> {
        let start = self.position() - 1;
        let mut kind = match self.text(start) {
            "OPENQUERY" => self.open_query()?,
            "OPENROWSET" => self.open_rowset(name)?,
            "JSON_TABLE" | "XMLTABLE" => self.document_table(name)?,
            "CHANGETABLE" | "CONTAINSTABLE" | "FREETEXTTABLE" | "PREDICT" => {
                self.skip();
                RelationKind::Function {
                    call: Box::new(Call { name, ..Call::default() }),
                    columns: Vec::new(),
                    offset: None,
                }
            }
            _ => RelationKind::Function { call: Box::new(self.arguments(name)?), columns: Vec::new(), offset: None },
        };
        if self.eat("WITH") && self.at("(") {
            let declared = self.column_list()?.0;
            if let RelationKind::Function { columns, .. } | RelationKind::File { columns, .. } = &mut kind {
                *columns = declared;
            }
        }
        self.grammar.relations.borrow_mut().insert(self.span_of(start).start, kind);
        Ok(ExprKind::Constant)
    }

    fn open_query(&mut self) -> Read<RelationKind> {
        self.advance();
        let server = self.ident()?.name;
        self.expect(",")?;
        let text = self.expr()?;
        self.close().map(|()| RelationKind::Remote { server, text })
    }

    fn open_rowset(&mut self, name: Path) -> Read<RelationKind> {
        self.advance();
        let is_file = self.eat("BULK");
        let end = self.past(self.position() - 1 - usize::from(is_file)) - 1;
        if is_file {
            let path = (self.position()..end).find_map(|index| self.string(index)).unwrap_or_default().into();
            return self.close().map(|()| RelationKind::File { path, columns: Vec::new() });
        }
        // A provider, a connection string, and then a query or a table.
        let server = self.string(self.position() + 2).and_then(|connection| {
            let pairs = connection.split(';').filter_map(|pair| pair.split_once('='));
            let mut servers = pairs.filter(|(key, _)| matches!(&*key.trim().to_lowercase(), "server" | "data source"));
            servers.next().map(|(_, server)| Name::bare(server.trim()))
        });
        let last = (self.position()..end).rev().find(|&index| self.text(index) == ",").map_or(end, |comma| comma + 1);
        let kind = match server {
            Some(server) if last < end => {
                self.seek(last);
                if self.string(last).is_some() {
                    RelationKind::Remote { server, text: self.expr()? }
                } else {
                    let mut table = self.object()?;
                    table.name.server = Some(server);
                    RelationKind::Table(Box::new(table))
                }
            }
            _ => RelationKind::Function {
                call: Box::new(Call { name, ..Call::default() }),
                columns: Vec::new(),
                offset: None,
            },
        };
        self.close().map(|()| kind)
    }

    /// `JSON_TABLE(document, path COLUMNS (…))` and `XMLTABLE(path PASSING document COLUMNS …)`.
    fn document_table(&mut self, name: Path) -> Read<RelationKind> {
        self.advance();
        let mut call = Call { name, ..Call::default() };
        loop {
            call.arguments.push(Argument::of(self.expr()?));
            self.skip_to(&[",", "PASSING", "COLUMNS"]);
            if !self.eat_any(&[",", "PASSING BY VALUE", "PASSING BY REF", "PASSING"]) {
                break;
            }
        }
        // `NESTED` lists are taken in as they come, so no parenthesis but a type's is looked into.
        let (mut columns, mut depth) = (Vec::new(), 0);
        loop {
            if self.at("NESTED") {
                self.skip_to(&["COLUMNS"]);
            }
            if self.eat("COLUMNS") {
                depth += usize::from(self.eat("("));
            } else if depth > 0 && self.eat(")") {
                depth -= 1;
                self.skip_to(&[","]);
                continue;
            } else if !self.eat(",") {
                break;
            }
            if !self.at("NESTED") {
                columns.push(self.column_definition()?);
            }
        }
        self.close().map(|()| RelationKind::Function { call: Box::new(call), columns, offset: None })
    }
}
