//! The DATA step: what it declares and reads, and what it leaves in each table that it writes.

mod execute;
mod syntax;

use std::collections::BTreeMap;

use lineal_model::{Open, Role, RowColumn, Rowset, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use self::execute::Machine;
use self::syntax::{Line, Parser, simple, starts};
use super::codes::{DYNAMIC, SYNTAX};
use super::macros::Item;
use super::rows::{Names, add, drop_columns};
use super::session::Session;
use super::tokens::{Class, Dataset, Token, after, cut, extent, group, numbered, sign_at, word_at};

/// What holds for the whole of a step, wherever it is stated.
#[derive(Default)]
struct Declarations {
    /// The members of each array. One that has no variables, or unknown ones, is its own only member.
    arrays: FxHashMap<Str, Vec<Str>>,
    /// Variables that keep their values from one row to the next.
    retained: FxHashSet<Str>,
    /// Variables that SAS sets and does not write.
    automatic: FxHashSet<Str>,
    /// In order, with their types.
    declared: Vec<(Str, Option<Str>)>,
    /// Whether a macro hides some of the step's variables.
    incomplete: bool,
}

/// The tables that a `DATA` or `SET` statement lists, and the options that follow them.
fn datasets(mut tokens: &[Token]) -> (Vec<Dataset<'_>>, &[Token]) {
    let mut found: Vec<Dataset> = Vec::new();
    while !sign_at(tokens, 1, '=')
        && let Some((dataset, rest)) = Dataset::parse(tokens)
    {
        tokens = rest;
        if sign_at(rest, 0, '-')
            && let Some((last, rest)) = Dataset::parse(&rest[1..])
        {
            let names =
                numbered(&dataset.name, &last.name).unwrap_or_else(|| vec![dataset.name.clone(), last.name.clone()]);
            found.extend(names.into_iter().map(|name| Dataset { name, ..last.clone() }));
            tokens = rest;
        } else if sign_at(rest, 0, ':') {
            let (options, rest) = group(&rest[1..]).unwrap_or((&[], &rest[1..]));
            found.push(Dataset { name: format!("{}:", dataset.name).into(), options, ..dataset });
            tokens = rest;
        } else {
            found.push(dataset);
        }
    }
    (found, tokens)
}

impl Declarations {
    fn read(&mut self, tokens: &[Token], input: &Rowset) {
        let rest = &tokens[1..];
        if starts(tokens, "array") && !rest.is_empty() {
            self.array(rest, input);
        } else if starts(tokens, "length") {
            for run in rest.split_inclusive(|token| token.class == Class::Number) {
                let size = run[run.len() - 1].text.trim_end_matches('.');
                let is_text = run.iter().any(|token| token.is_sign('$'));
                self.declare(run, Some(if is_text { format!("char({size})").into() } else { "num".into() }), input);
            }
        } else if starts(tokens, "attrib") {
            let is_name = |&(at, _): &(usize, &Token)| !sign_at(rest, at + 1, '=') && !sign_at(rest, at + 1, '.');
            let names: Vec<Token> = rest.iter().enumerate().filter(is_name).map(|(_, token)| token.clone()).collect();
            self.declare(&names, None, input);
        } else if starts(tokens, "retain format informat") {
            let names = self.declare(rest, None, input);
            self.retained.extend(names.iter().filter(|_| tokens[0].is("retain")).map(|name| fold(name)));
        } else if sign_at(tokens, 1, '+') {
            self.retained.insert(fold(&tokens[0].text));
        } else if starts(tokens, "set merge update modify infile") {
            let flags = rest
                .windows(3)
                .filter(|three| three[0].among("in end nobs point indsname curobs eov") && three[1].is_sign('='));
            self.automatic.extend(flags.map(|three| fold(&three[2].text)));
        }
    }

    fn declare(&mut self, list: &[Token], data_type: Option<Str>, input: &Rowset) -> Vec<Str> {
        let list = Names::of(list, input);
        self.incomplete |= list.unresolved;
        self.declared.extend(list.names.iter().map(|name| (name.clone(), data_type.clone())));
        list.names
    }

    fn array(&mut self, tokens: &[Token], input: &Rowset) {
        let name = &tokens[0].text;
        let (size, rest) = group(&tokens[1..]).unwrap_or((&[], &tokens[1..]));
        let list = cut(rest, Token::opens).0;
        let implied = match size {
            [count] if list.iter().all(|token| token.name().is_none()) => {
                numbered(&format!("{name}1"), &format!("{name}{}", count.text))
            }
            _ => None,
        };
        let mut members = match implied {
            _ if list.iter().any(|token| token.is("_temporary_")) => Vec::new(),
            Some(members) => members,
            None => Names::of(list, input).names,
        };
        self.incomplete |= list.iter().any(|token| token.unresolved);
        self.declared.extend(members.iter().map(|member| (member.clone(), None)));
        if members.is_empty() {
            members.push(format!("{name}[]").into());
            self.automatic.insert(fold(&members[0]));
            self.retained.insert(fold(&members[0]));
        }
        self.arrays.insert(fold(name), members);
    }
}

impl Session<'_> {
    pub fn data_step(&mut self, head: &[Token], body: &[Item]) {
        let (mut lines, mut undecided, mut declarations) = (Vec::<Line>::new(), 0usize, Declarations::default());
        for item in body {
            match item {
                Item::Statement(statement) => lines.push((&statement.tokens, undecided > 0)),
                Item::Either => undecided += 1,
                Item::Merge => undecided = undecided.saturating_sub(1),
                Item::Gap => declarations.incomplete = true,
                _ => {}
            }
        }
        let (nodes, flattened) = Parser::parse(&lines);
        if let Some(place) = self.evidence.place.filter(|_| flattened) {
            self.report(SYNTAX.at(place, "This step nests too deeply, so part of it was not read."));
        }
        let mut all = Vec::new();
        simple(&nodes, &mut all);
        let every = |keywords: &'static str| {
            all.iter().filter(move |tokens| starts(tokens, keywords)).map(|tokens| &tokens[1..])
        };
        if let Some(call) = every("call").find(|call| word_at(call, 0, "execute")) {
            self.report(DYNAMIC.at(extent(call), "The code that CALL EXECUTE builds was not read."));
        }

        let input = self.inputs(&all);
        declarations.automatic.extend(["_n_", "_error_", "_iorc_", "_infile_", "_i_", "_all_"].map(Str::from));
        all.iter().for_each(|tokens| declarations.read(tokens, &input));
        let outputs = datasets(head).0;
        let written = Machine::run(self, &declarations, input, &outputs, &nodes, &all);
        let kept: Vec<Token> = every("keep").flatten().cloned().collect();
        let renamed: Vec<Token> = every("rename").flatten().cloned().collect();
        for (dataset, mut rows) in outputs.iter().zip(written) {
            for (name, data_type) in &declarations.declared {
                if !rows.open.iter().any(|open| !open.objects.is_empty() && open.admits(name)) {
                    add(&mut rows, RowColumn { name: name.clone(), ..RowColumn::default() });
                }
                if let Some(at) = rows.position(name).filter(|_| data_type.is_some()) {
                    rows.columns[at].data_type.clone_from(data_type);
                }
            }
            if !kept.is_empty() {
                self.keep(&mut rows, &kept);
            }
            let dropped: Vec<Str> = every("drop").flat_map(|list| Names::of(list, &rows).names).collect();
            drop_columns(&mut rows, &dropped);
            self.rename(&mut rows, &renamed);
            self.write(dataset, rows);
        }
    }

    /// All that the step reads from tables, as one set of rows.
    fn inputs(&mut self, all: &[&[Token]]) -> Rowset {
        let every = |keyword: &'static str| all.iter().filter(move |tokens| starts(tokens, keyword));
        let mut sides = Vec::new();
        for tokens in every("set merge update modify") {
            let mut listed = datasets(&tokens[1..]).0;
            if listed.is_empty() {
                listed.push(Dataset::new(None, "_last_", tokens[0].place));
            }
            let listed: Vec<Dataset> = listed.into_iter().flat_map(|dataset| self.with_prefix(dataset)).collect();
            let mut parts: Vec<Rowset> = listed.iter().map(|dataset| self.read(dataset)).collect();
            let is_set = tokens[0].is("set");
            for part in &mut parts {
                every("where").for_each(|condition| self.filter(part, &condition[1..]));
                for list in every("by").filter(|_| every("set merge update modify").count() == 1 || !is_set) {
                    let keys = self.decided_by(part, &list[1..], if is_set { Role::Group } else { Role::Join });
                    keys.into_iter().for_each(|key| add(part, RowColumn { place: None, ..key }));
                }
            }
            sides.push(if is_set { self.stack(parts) } else { self.join(parts, true) });
        }
        self.hash_tables(all, &mut sides);
        self.join(sides, true)
    }

    /// The WORK tables that a name such as `month:` stands for.
    fn with_prefix<'t>(&mut self, dataset: Dataset<'t>) -> Vec<Dataset<'t>> {
        let Some(prefix) = dataset.name.strip_suffix(':').map(fold) else { return vec![dataset] };
        let is_work = dataset.library.as_ref().is_none_or(|library| self.library(library).is_none());
        let names = self.work_names.iter().filter(|name| is_work && name.starts_with(prefix.as_str()));
        let present =
            names.filter(|name| self.tables.contains_key(&super::tables::Target::Work((*name).clone()).slot()));
        let found: Vec<Dataset> = present.map(|name| Dataset { name: name.clone(), ..dataset.clone() }).collect();
        if found.is_empty() { vec![dataset] } else { found }
    }

    /// A hash object that is loaded from a table is one more side, which gives its data and is joined on its keys.
    fn hash_tables(&mut self, all: &[&[Token]], sides: &mut Vec<Rowset>) {
        let mut loaded: BTreeMap<Str, Rowset> = BTreeMap::new();
        for tokens in all {
            let named = if starts(tokens, "declare dcl") {
                tokens.get(2)
            } else {
                tokens.first().filter(|_| word_at(tokens, 2, "_new_"))
            };
            if let Some((name, text)) = named.zip(dataset_argument(tokens)) {
                let inner = super::macros::tokens_of(text);
                loaded.extend(Dataset::parse(&inner).map(|(dataset, _)| (fold(&name.text), self.read(&dataset))));
            }
        }
        for (name, mut rows) in loaded {
            let keys = method_arguments(all, &name, "definekey");
            self.decided_by(&mut rows, &keys, Role::Join);
            for side in sides.iter_mut().take(1) {
                let listed = keys.iter().filter_map(|key| side.position(&key.text));
                let sources: Vec<_> = listed.flat_map(|at| side.columns[at].sources.clone()).collect();
                side.influenced_by(&sources, Role::Join, Some(extent(&keys)));
            }
            let data = method_arguments(all, &name, "definedata");
            if !data.iter().any(|token| token.is("all")) {
                self.keep(&mut rows, &data);
            }
            drop_columns(&mut rows, &keys.iter().map(|key| key.text.clone()).collect::<Vec<_>>());
            // `IF 0 THEN SET` reads the same table only to declare its variables.
            match sides.iter().position(|side| side.reads == rows.reads).filter(|_| sides.len() > 1) {
                Some(at) => sides[at] = rows,
                None => sides.push(rows),
            }
        }
    }
}

/// The string after `dataset:`.
fn dataset_argument(tokens: &[Token]) -> Option<&Token> {
    tokens
        .windows(3)
        .find(|three| three[0].is("dataset") && three[1].is_sign(':') && three[2].is_text())
        .map(|three| &three[2])
}

/// The variables that the calls of a hash object's method name, as words.
fn method_arguments(all: &[&[Token]], object: &str, method: &str) -> Vec<Token> {
    let calls = all.iter().filter_map(|tokens| {
        let at = tokens.windows(3).position(|three| three[0].is(object) && three[2].is(method))?;
        Some(group(after(tokens, at + 3))?.0)
    });
    calls
        .flatten()
        .filter(|token| token.class != Class::Sign)
        .map(|token| Token { class: Class::Word, ..token.clone() })
        .collect()
}

/// The variables of an `INPUT` or `PUT` statement, without its formats and pointer controls.
fn fields(tokens: &[Token]) -> Vec<Token> {
    let is_control = |at: usize| at > 0 && ['@', '+', '#'].iter().any(|&sign| tokens[at - 1].is_sign(sign));
    let is_field = |&(at, token): &(usize, &Token)| {
        token.is_sign('-') || (token.name().is_some() && !is_control(at) && !sign_at(tokens, at + 1, '.'))
    };
    tokens.iter().enumerate().filter(is_field).map(|(_, token)| token.clone()).collect()
}

/// Columns that exist although no statement that was read names them.
fn hidden(rows: &mut Rowset) {
    if rows.open.is_empty() {
        rows.open.push(Open::default());
    }
}
