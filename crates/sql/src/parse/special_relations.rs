//! Relations that sqlparser does not know, or knows in too few forms. See [`super::rewrite`] for how they get here.

use lineal_model::{Name, Platform};
use sqlparser::dialect::{Dialect as _, Precedence};

use super::cursor::{Read, Reader};
use crate::syntax::*;

/// Makes a relation of the one before it, as `PIVOT` does.
pub(super) type Reshape = Box<dyn FnOnce(Relation) -> RelationKind>;

pub(super) enum Special {
    Whole(RelationKind),
    Suffix(Reshape),
}

impl std::fmt::Debug for Special {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Special")
    }
}

/// The values of `(a, b)`, or one value.
fn spread(expr: Expr) -> Vec<Expr> {
    match expr.kind {
        ExprKind::Struct(fields) => fields.into_iter().map(|(_, value)| value).collect(),
        _ => vec![expr],
    }
}

/// The server that a connection string names.
fn server_of(connection: &str) -> Option<Name> {
    let mut pairs = connection.split(';').filter_map(|pair| pair.split_once('='));
    let (_, server) = pairs.find(|(key, _)| matches!(&*key.trim().to_lowercase(), "server" | "data source"))?;
    Some(Name::bare(server.trim()))
}

impl Reader<'_, '_> {
    /// Reads from the mark, and puts the relation by for the `FROM` list to find.
    pub(super) fn special_relation(&mut self) -> Read<ExprKind> {
        let start = self.span_of(self.position()).start;
        self.advance();
        let is_statement = self.ahead(1) != "(" || self.is_query(self.position() + 1);
        let special = match self.peek() {
            "PIVOT" if is_statement && self.is(Platform::DuckDb) => Special::Whole(self.pivot_statement()?),
            "UNPIVOT" if is_statement && self.ahead(2) != "NULLS" => Special::Whole(self.unpivot_statement()?),
            "PIVOT" => Special::Suffix(self.pivot()?),
            "UNPIVOT" => Special::Suffix(self.unpivot()?),
            "MATCH_RECOGNIZE" => Special::Suffix(self.match_recognize()?),
            _ => Special::Whole(self.table_function()?),
        };
        self.grammar.relations.borrow_mut().insert(start, special);
        Ok(ExprKind::Constant)
    }

    fn table_function(&mut self) -> Read<RelationKind> {
        if self.eat("(") {
            let write = Box::new(self.query_or_write()?);
            return self.expect(")").map(|()| RelationKind::Query(write));
        }
        if self.eat("ROWS FROM") {
            let mut functions = self.enclosed(Self::relation)?;
            return Ok(match functions.len() {
                1 => functions.remove(0).kind,
                _ => RelationKind::Nested(functions.into_iter().map(Join::of).collect()),
            });
        }
        let (start, name) = (self.position(), self.path()?);
        let mut kind = match self.text(start) {
            "OPENQUERY" => self.open_query()?,
            "OPENROWSET" => self.open_rowset(name)?,
            "OPENDATASOURCE" => {
                let server = self.string(start + 4).and_then(server_of);
                self.skip();
                self.expect(".")?;
                self.remote_table(server)?
            }
            "JSON_TABLE" | "XMLTABLE" => self.document_table(name)?,
            "CHANGETABLE" | "CONTAINSTABLE" | "FREETEXTTABLE" | "PREDICT" => {
                self.skip();
                RelationKind::function(name, Vec::new())
            }
            _ => RelationKind::function(name.clone(), self.arguments(name)?.arguments),
        };
        if self.eat("WITH") {
            let declared = if self.at("(") { self.column_list()?.0 } else { self.path().map(|_| Vec::new())? };
            if let RelationKind::Function { columns, .. } | RelationKind::File { columns, .. } = &mut kind {
                *columns = declared;
            }
        }
        Ok(kind)
    }

    fn remote_table(&mut self, server: Option<Name>) -> Read<RelationKind> {
        let mut table = self.object()?;
        table.name.server = server;
        Ok(RelationKind::Table(Box::new(table)))
    }

    fn open_query(&mut self) -> Read<RelationKind> {
        self.advance();
        let server = self.ident()?.name;
        self.expect(",")?;
        let text = self.expr()?;
        self.close().map(|()| RelationKind::Remote { server, text })
    }

    fn open_rowset(&mut self, name: Path) -> Read<RelationKind> {
        let (open, end) = (self.position(), self.past(self.position()) - 1);
        // `BULK` and a path; or a provider, a connection string, and then a query or a table.
        let last = (open..end).rev().find(|&index| self.text(index) == ",").map(|comma| comma + 1);
        let kind = match (self.string(open + 3).and_then(server_of), last) {
            _ if self.ahead(1) == "BULK" => {
                let path = (open..end).find_map(|index| self.string(index)).unwrap_or_default().into();
                RelationKind::File { path, columns: Vec::new() }
            }
            (Some(server), Some(last)) => {
                self.seek(last);
                match self.string(last) {
                    Some(_) => RelationKind::Remote { server, text: self.expr()? },
                    None => self.remote_table(Some(server))?,
                }
            }
            _ => RelationKind::function(name, Vec::new()),
        };
        self.seek(end);
        self.expect(")").map(|()| kind)
    }

    /// A value, and its alias with or without `AS`. In `UNPIVOT`, the alias can be any constant.
    fn aliased(&mut self) -> Read<(Expr, Option<Ident>)> {
        let value = self.expr()?;
        if !self.eat("AS") && !self.is_alias(self.position()) {
            return Ok((value, None));
        }
        let alias = self.expr()?;
        Ok((value, Some(self.label_of(&alias))))
    }

    /// The name of the column that a value of `PIVOT` or `UNPIVOT` makes.
    pub(super) fn label_of(&self, value: &Expr) -> Ident {
        let name = match &value.kind {
            ExprKind::Name(path) => path.last().cloned().unwrap_or_default(),
            ExprKind::Text(text) => Name::bare(text),
            ExprKind::Struct(fields) => {
                let parts: Vec<_> = fields.iter().map(|(_, field)| self.label_of(field).name.text).collect();
                Name::bare(&parts.join("_"))
            }
            _ => Name::bare(self.spelling(value.span)),
        };
        Ident { name, span: value.span }
    }

    /// `key IN (values)`, once or more. Several lists give a column for each combination of their values.
    fn pivot_keys(&mut self) -> Read<(Vec<Expr>, Vec<Ident>)> {
        const MAX_COLUMNS: usize = 10_000;
        let (mut keys, mut values, mut is_known) = (Vec::new(), Vec::<Ident>::new(), true);
        loop {
            keys.extend(spread(self.expr_above(self.grammar.prec_value(Precedence::Between))?));
            let has_list = self.eat("IN");
            if has_list && self.at("(") && !self.at_query() && self.ahead(1) != "ANY" {
                let own = self.enclosed(Self::aliased)?.into_iter();
                let own: Vec<_> = own.map(|(value, alias)| alias.unwrap_or_else(|| self.label_of(&value))).collect();
                let both = |first: &Ident, second: &Ident| Ident {
                    name: Name::bare(&format!("{}_{}", first.name.text, second.name.text)),
                    span: second.span,
                };
                let pairs = values.iter().flat_map(|first| own.iter().map(move |second| both(first, second)));
                values = if values.is_empty() { own.clone() } else { pairs.take(MAX_COLUMNS).collect() };
            } else if has_list {
                self.skip();
                is_known = false;
            }
            if !self.eat(",") && !self.is_alias(self.position()) || self.at("DEFAULT") {
                return Ok((keys, if is_known { values } else { Vec::new() }));
            }
        }
    }

    fn pivot(&mut self) -> Read<Reshape> {
        self.skip_to(&["("]);
        self.advance();
        let aggregates = self.list(Self::aliased)?;
        self.expect("FOR")?;
        let (keys, values) = self.pivot_keys()?;
        let group = self.after_phrase("GROUP BY", Self::sort_keys)?.unwrap_or_default();
        self.close()?;
        Ok(Box::new(|input| RelationKind::Pivot(Box::new(Pivot { input, aggregates, keys, values, group }))))
    }

    /// DuckDB's `PIVOT t ON keys USING aggregates GROUP BY columns`.
    fn pivot_statement(&mut self) -> Read<RelationKind> {
        self.advance();
        let input = self.relation()?;
        let (keys, values) = self.after_phrase("ON", Self::pivot_keys)?.unwrap_or_default();
        let aggregates = self.after_phrase("USING", |reader| reader.list(Self::aliased))?.unwrap_or_default();
        let group = self.after_phrase("GROUP BY", Self::sort_keys)?.unwrap_or_default();
        Ok(RelationKind::Pivot(Box::new(Pivot { input, aggregates, keys, values, group })))
    }

    fn unpivot_groups(&mut self) -> Read<Vec<Vec<Expr>>> {
        self.list(|reader| Ok(spread(reader.aliased()?.0)))
    }

    fn unpivot(&mut self) -> Read<Reshape> {
        self.skip_to(&["("]);
        self.advance();
        let values = if self.at("(") { self.column_names()? } else { self.list(Self::ident)? };
        self.expect("FOR")?;
        let label = if self.at("(") { self.column_names()?.pop().unwrap_or_default() } else { self.ident()? };
        self.expect("IN (")?;
        let groups = self.unpivot_groups()?;
        self.expect(") )")?;
        Ok(Box::new(|input| RelationKind::Unpivot(Box::new(Unpivot { input, values, label, groups }))))
    }

    /// DuckDB's `UNPIVOT t ON columns INTO NAME label VALUE values`.
    fn unpivot_statement(&mut self) -> Read<RelationKind> {
        let span = self.span_of(self.position());
        self.advance();
        let input = self.relation()?;
        self.expect("ON")?;
        let groups = self.unpivot_groups()?;
        let [mut label, value] = ["name", "value"].map(|name| Ident { name: Name::bare(name), span });
        let mut values = vec![value];
        if self.eat("INTO NAME") {
            label = self.ident()?;
            self.advance();
            values = self.list(Self::ident)?;
        }
        Ok(RelationKind::Unpivot(Box::new(Unpivot { input, values, label, groups })))
    }

    /// A query of the partition's keys, or of all columns, and of the measures.
    fn match_recognize(&mut self) -> Read<Reshape> {
        let start = self.position();
        self.seek(start + 2);
        let group = self.after_phrase("PARTITION BY", Self::sort_keys)?.unwrap_or_default();
        let mut filters = self.after_phrase("ORDER BY", Self::sort_keys)?.unwrap_or_default();
        let measures = self.after_phrase("MEASURES", |reader| reader.list(Self::aliased))?.unwrap_or_default();
        let mut items: Vec<_> = match self.at("ALL ROWS") {
            true => vec![Item::star(self.span_of(self.position()))],
            false => group.iter().map(|key| Item::Value { value: key.clone(), alias: None }).collect(),
        };
        items.extend(measures.into_iter().map(|(value, alias)| Item::Value { value, alias }));
        self.skip_to(&["DEFINE"]);
        while self.eat_any(&["DEFINE", ","]) {
            self.seek(self.position() + 2);
            filters.push(self.expr()?);
        }
        self.expect(")")?;
        let span = self.span_from(start);
        Ok(Box::new(move |input| {
            let select = Select { items, from: vec![Join::of(input)], filters, group, ..Select::default() };
            RelationKind::Query(Box::new(Query::of_select(span, select)))
        }))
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
