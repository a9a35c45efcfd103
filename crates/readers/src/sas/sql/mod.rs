//! The statements of PROC SQL and PROC FEDSQL. What they pass through to a database goes to the SQL engine.

mod query;

use lineal_model::{Connection, Kind, Role, RowColumn, Rowset, Str, fold};
use lineal_sql::Embedded;
use rustc_hash::FxHashMap;

use self::query::{Queries, Scope};
use super::codes::SYNTAX;
use super::libraries::{Library, connection};
use super::macros::{Item, Statement};
use super::rows::{computed, drop_columns, emptied, through};
use super::session::Session;
use super::tokens::{Dataset, Token, after, commas, cut, extent, group, inside, sign_at, spell, word_at};

/// The connections of one PROC SQL, by folded alias.
type Connections = FxHashMap<Str, Connection>;

impl Session<'_> {
    pub fn sql(&mut self, body: &[Item]) {
        let mut connections = Connections::default();
        for item in body {
            match item {
                Item::Statement(statement) if statement.tokens[0].is("connect") => {
                    self.connect(&statement.tokens, &mut connections)
                }
                Item::Statement(statement) => self.sql_statement(statement, &connections),
                mark => self.mark(mark),
            }
        }
    }

    fn connect(&mut self, tokens: &[Token], connections: &mut Connections) {
        let Some(name) = tokens.get(2) else { return };
        let (alias, rest) = match tokens.get(4).filter(|_| tokens[3].is("as")) {
            Some(alias) => (alias, &tokens[5..]),
            None => (name, &tokens[3..]),
        };
        let own = match self.library(&name.text) {
            Some(Library::Database(own)) if tokens[1].is("using") => own,
            _ => connection(&alias.text, &name.text, inside(rest), self.estate.mappings),
        };
        connections.insert(fold(&alias.text), own);
    }

    /// Runs a database's own SQL, and gives its last result.
    fn pass_through(&mut self, alias: &Token, code: &[Token], connections: &Connections) -> Option<Rowset> {
        let own = connections.get(&fold(&alias.text)).cloned();
        let own = own.unwrap_or_else(|| connection(&alias.text, &alias.text, &[], self.estate.mappings));
        // A value that only SAS knows is handed over as a parameter.
        let (mut code, mut parameters) = (code.to_vec(), Vec::new());
        for at in 0..code.len() {
            let names_table = sign_at(&code, at + 1, '.')
                || (at > 0 && (code[at - 1].is_sign('.') || code[at - 1].among("from join into table update")));
            if code[at].unresolved && !code[at].is_text() {
                let name = code[at].text.replace(['&', '.'], "_");
                if names_table {
                    let message = format!("The name {} is only known when SAS runs.", code[at].text);
                    self.report(super::codes::UNRESOLVED.at(code[at].place, message));
                } else {
                    parameters.push((Str::from(&name), self.variable(&code[at])));
                }
                let sign = if own.platform == lineal_model::Platform::TSql { '@' } else { ':' };
                code[at].text = if names_table { name.into() } else { format!("{sign}{name}").into() };
            }
        }
        let snippet = self.project.code(spell(&code), extent(&code));
        if crate::mdx::is_query(snippet.text()) {
            return self.cube_query(&snippet);
        }
        let (via, identity) = (self.evidence.via?, self.identity(self.evidence.via?, &alias.text));
        let owner = self.out.define_as(via, Kind::Statement, &alias.text, &identity).at(extent(&code)).key;
        let embedded = Embedded { parameters, ..Embedded::new(snippet, own, owner) };
        self.estate.catalog.run(&embedded, self.out).pop()
    }

    fn sql_statement(&mut self, statement: &Statement, connections: &Connections) {
        let (tokens, place) = (statement.tokens.as_slice(), extent(&statement.tokens));
        let keyword = fold(&tokens[0].text);
        let named = match keyword.as_str() {
            "create" | "alter" if word_at(tokens, 1, "table view") => Dataset::parse(&tokens[2..]),
            "insert" | "delete" => {
                // The brackets after the table of an INSERT list its columns.
                let end = tokens.iter().position(|token| token.opens()).filter(|&at| !sign_at(tokens, at + 2, '='));
                let start = 2 + usize::from(sign_at(tokens, 1, '*'));
                let name = after(&tokens[..end.unwrap_or(tokens.len())], start);
                Dataset::parse(name).map(|(dataset, rest)| (dataset, &tokens[start + name.len() - rest.len()..]))
            }
            "update" => Dataset::parse(&tokens[1..]),
            "select" | "execute" | "exec" => None,
            "drop" => {
                for (dataset, _) in commas(after(tokens, 2)).into_iter().filter_map(Dataset::parse) {
                    self.delete(&dataset);
                }
                return;
            }
            _ => return,
        };
        let title = named.as_ref().map(|(dataset, _)| format!(" {dataset}")).unwrap_or_default();
        self.begin(&format!("{}{title}", keyword.to_uppercase()), place, statement.guessed);
        let mut queries = Queries { session: self, connections, depth: 0 };
        match (keyword.as_str(), named) {
            ("select", _) => {
                let rows = queries.query(tokens, None);
                let targets = cut(cut(tokens, |token| token.is("into")).1, |token| token.is("from")).0;
                if targets.is_empty() {
                    return self.present(&rows);
                }
                for (target, column) in commas(targets).into_iter().zip(rows.columns) {
                    self.variables.extend(target.get(1).map(|name| (fold(&name.text), column.sources)));
                }
            }
            ("execute" | "exec", _) => {
                let (before, alias) = cut(tokens, |token| token.is("by"));
                let code = group(&before[1..]).or_else(|| group(after(alias, 1)));
                if let Some((alias, (code, _))) = alias.first().zip(code) {
                    self.pass_through(alias, code, connections);
                }
            }
            ("create", Some((dataset, rest))) => queries.create(dataset, rest),
            ("insert", Some((dataset, rest))) => queries.insert(&dataset, rest),
            ("update" | "delete", Some((dataset, rest))) => queries.update(&dataset, rest),
            ("alter", Some((dataset, rest)))
                if word_at(rest, 0, "add drop") && !word_at(rest, 1, "constraint primary foreign unique check") =>
            {
                let target = self.locate(&dataset);
                let mut rows = self.rows(&target, place);
                let columns = definitions(after(rest, 1 + usize::from(word_at(rest, 1, "column"))));
                match rest[0].is("add") {
                    true => rows.columns.extend(columns),
                    false => {
                        drop_columns(&mut rows, &columns.into_iter().map(|column| column.name).collect::<Vec<_>>())
                    }
                }
                self.store(&target, rows, dataset.place);
            }
            ("alter", _) => {}
            _ => self.report(SYNTAX.at(place, "This SQL statement names no table.")),
        }
    }
}

/// The columns of a `CREATE TABLE`.
fn definitions(tokens: &[Token]) -> Vec<RowColumn> {
    let listed = commas(tokens).into_iter().filter(|one| !one[0].among("constraint primary foreign unique check"));
    let column = |one: &[Token]| {
        let length = one.len() - group(after(one, 2)).map_or(after(one, 2), |(_, rest)| rest).len();
        let data_type = (length > 1).then(|| spell(&one[1..length]).into());
        RowColumn { name: one[0].text.clone(), data_type, ..RowColumn::default() }
    };
    listed.map(column).collect()
}

impl Queries<'_, '_> {
    fn create(&mut self, mut dataset: Dataset, rest: &[Token]) {
        let rest = group(rest).filter(|(_, tail)| word_at(tail, 0, "as")).map_or(rest, |(_, tail)| tail);
        let rows = match Dataset::parse(after(rest, 1)) {
            _ if word_at(rest, 0, "as") => self.query(cut(&rest[1..], |token| token.is("using")).0, None),
            Some((model, _)) if rest[0].is("like") => {
                let mut rows = self.session.read(&model);
                rows.columns.iter_mut().for_each(|column| column.sources.clear());
                Rowset {
                    columns: rows.columns,
                    open: rows.open.iter().take(1).map(|_| Default::default()).collect(),
                    ..Rowset::default()
                }
            }
            _ => {
                let list = group(rest).map_or_else(|| std::mem::take(&mut dataset.options), |(list, _)| list);
                Rowset { columns: definitions(list), ..Rowset::default() }
            }
        };
        // FedSQL's options, in braces, change no column.
        dataset.options = if word_at(dataset.options, 0, "options option") { &[] } else { dataset.options };
        self.session.write(&dataset, rows);
    }

    fn insert(&mut self, dataset: &Dataset, rest: &[Token]) {
        let (list, source) = group(rest).filter(|(list, _)| !word_at(list, 0, "select")).unwrap_or((&[], rest));
        let target = self.session.locate(dataset);
        let base = self.session.existing(&target, dataset.place).unwrap_or_default();
        let mut rows = Rowset::default();
        if word_at(source, 0, "values set") {
            for value in commas(if source[0].is("set") { &source[1..] } else { inside(&source[1..]) }) {
                let (name, value) = if source[0].is("set") { (&*value[0].text, after(value, 2)) } else { ("", value) };
                let sources = self.value(value, &Scope::default(), &mut rows);
                rows.columns.push(computed(name, sources, extent(value)));
            }
        } else {
            rows = self.query(source, None);
        }
        let mut names: Vec<Str> = commas(list).iter().map(|name| name[0].text.clone()).collect();
        if names.is_empty() && !word_at(source, 0, "set") {
            names.extend(base.columns.iter().map(|column| column.name.clone()));
        }
        if rows.open.is_empty() && names.len() >= rows.columns.len() {
            rows.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        } else if !word_at(source, 0, "set") {
            // The columns go by position, and with one side unknown, like names are the best guess.
            self.session.evidence.inferred = true;
        }
        rows.columns.retain(|column| !column.name.is_empty());
        self.session.append(dataset, rows);
    }

    /// `UPDATE` or `DELETE`.
    fn update(&mut self, dataset: &Dataset, rest: &[Token]) {
        let (before, condition) = cut(rest, |token| token.is("where"));
        let (alias, assignments) = cut(before, |token| token.is("set"));
        let target = self.session.locate(dataset);
        let base = self.session.rows(&target, dataset.place);
        let alias = alias.last().map_or(&dataset.name, |alias| &alias.text);
        let scope = Scope { tables: vec![(alias.clone(), base.clone())], rows: base.clone(), ..Scope::default() };
        let mut changed = emptied(&base);
        let tested = self.value(condition, &scope, &mut changed);
        changed.influenced_by(&tested, Role::Filter, Some(extent(condition)));
        for assignment in commas(assignments) {
            let (name, value) = cut(assignment, |token| token.is_sign('='));
            let sources = through(&self.value(value, &scope, &mut changed), Role::Identity);
            changed.columns.extend(name.last().map(|name| computed(&name.text, sources, extent(assignment))));
        }
        self.session.change(&target, base, changed, dataset.place);
    }
}
