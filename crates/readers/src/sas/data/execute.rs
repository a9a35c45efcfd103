//! Runs the statements of a DATA step over sources in place of values.

use std::collections::BTreeMap;

use lineal_model::{Place, Role, RowColumn, Rowset, Source, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Node, simple, starts};
use super::{Declarations, dataset_argument, datasets, fields, hidden, method_arguments};
use crate::sas::codes::LIMIT;
use crate::sas::expression::{Reference, references};
use crate::sas::rows::{Names, add, computed, emptied, through, tidy};
use crate::sas::session::Session;
use crate::sas::tokens::{Dataset, Token, after, commas, cut, extent, group, inside, sign_at, word_at};

/// After this many statements, loops are no longer followed turn by turn.
const BUDGET: usize = 50_000;

/// The variables that some code assigned, by folded name.
type Layer = BTreeMap<Str, RowColumn>;

pub struct Machine<'m, 'a> {
    session: &'m mut Session<'a>,
    declarations: &'m Declarations,
    all: &'m [&'m [Token]],
    outputs: &'m [Dataset<'m>],
    /// What is read from tables. An unlisted column is listed once it is used.
    input: Rowset,
    /// The step's own, then one for each branch that is being followed.
    layers: Vec<Layer>,
    /// The names that are assigned, in the order in which they first are.
    order: Vec<Str>,
    assigned: FxHashSet<Str>,
    /// The conditions under which the current statement runs.
    conditions: Vec<(Vec<Source>, Place)>,
    /// The current turn of each loop over arrays.
    turns: FxHashMap<Str, i64>,
    /// The unlisted columns that the input is known to have.
    known: Option<std::collections::BTreeSet<Str>>,
    infile: Option<Rowset>,
    file: Option<usize>,
    /// What each `FILE` statement is given.
    files: Vec<(&'m [Token], Rowset)>,
    written: Vec<Rowset>,
    /// The first run only finds what is retained and which columns are used.
    is_last_run: bool,
    spent: usize,
}

impl<'m, 'a> Machine<'m, 'a> {
    /// The rows of each output, before `KEEP`, `DROP` and `RENAME`.
    pub fn run(
        session: &'m mut Session<'a>,
        declarations: &'m Declarations,
        input: Rowset,
        outputs: &'m [Dataset<'m>],
        nodes: &'m [Node<'m>],
        all: &'m [&'m [Token]],
    ) -> Vec<Rowset> {
        let (order, assigned, conditions, turns, known, infile, file, files, is_last_run, spent) = Default::default();
        let (layers, written) = (vec![Layer::new()], vec![Rowset::default(); outputs.len()]);
        #[rustfmt::skip]
        let mut machine = Machine {
            session, declarations, all, outputs, input, layers, order, assigned, conditions, turns, known, infile,
            file, files, written, is_last_run, spent,
        };
        machine.block(nodes);
        // A retained variable can take a row or two to reach another.
        for is_last_run in [false, true].into_iter().skip(usize::from(declarations.retained.len() < 2)) {
            machine.layers[0]
                .retain(|name, _| declarations.retained.contains(name) && machine.input.position(name).is_none());
            (machine.is_last_run, machine.spent) = (is_last_run, 0);
            machine.block(nodes);
        }
        if !all.iter().any(|tokens| starts(tokens, "output")) {
            machine.output(&[]);
        }
        let Machine { session, input, files, mut written, .. } = machine;
        for (name, mut rows) in files {
            rows.inherit(&input);
            if let Some(target) = session.file(name) {
                session.store(&target, rows, extent(name));
            }
        }
        for rows in &mut written {
            rows.inherit(&input);
            rows.open.clone_from(&input.open);
            if declarations.incomplete {
                hidden(rows);
            }
        }
        written
    }

    fn is_array(&self, name: &str) -> bool {
        !self.declarations.arrays.is_empty() && self.declarations.arrays.contains_key(&fold(name))
    }

    /// What a variable holds, without taking its use as proof that the input has it.
    fn held(&mut self, name: &str) -> Option<RowColumn> {
        let folded = fold(name);
        let own = self.layers.iter().rev().find_map(|layer| layer.get(&folded));
        if let Some(column) = own.or_else(|| self.input.position(name).map(|at| &self.input.columns[at])) {
            return Some(column.clone());
        }
        let known = self.known.get_or_insert_with(|| self.session.known(&self.input.open));
        known.contains(&folded).then(|| self.input.column(name, self.session.out))?
    }

    fn get(&mut self, name: &str, place: Place) -> Vec<Source> {
        let folded = fold(name);
        let is_own = self.declarations.automatic.contains(&folded)
            || (self.declarations.retained.contains(&folded) && self.is_ever_assigned(name));
        let is_new =
            self.input.position(name).is_none() && !self.layers.iter().any(|layer| layer.contains_key(&folded));
        if is_new && !is_own {
            let column = self.session.column(&self.input, name, place);
            self.input.columns.extend(column);
        }
        self.held(name).map(|column| column.sources).unwrap_or_default()
    }

    fn is_ever_assigned(&self, name: &str) -> bool {
        self.all.iter().any(|tokens| tokens[0].is(name) && (sign_at(tokens, 1, '=') || sign_at(tokens, 1, '+')))
    }

    /// With `keeps`, the variable may also still hold what it did.
    fn set(&mut self, name: &str, mut sources: Vec<Source>, place: Place, keeps: bool) {
        let folded = fold(name);
        self.conditions.iter().for_each(|(tested, _)| sources.extend(through(tested, Role::Condition)));
        let before = self.held(name);
        for source in &sources {
            let is_old = before
                .as_ref()
                .is_some_and(|old| old.place.is_some() && old.sources.iter().any(|own| own.key == source.key));
            let span = self.session.spans.entry((folded.clone(), source.key)).or_insert(place);
            *span = if is_old { *span } else { place };
        }
        sources.extend(before.filter(|_| keeps).into_iter().flat_map(|column| column.sources));
        if self.assigned.insert(folded.clone()) {
            self.order.push(name.into());
        }
        if let Some(layer) = self.layers.last_mut() {
            layer.insert(folded, computed(name, tidy(sources), place));
        }
    }

    /// The value of a subscript or a bound such as `3`, `i` or `i + 1`.
    fn index(&self, tokens: &[Token]) -> Option<i64> {
        let term = |token: &Token| {
            token.text.parse::<i32>().ok().map(i64::from).or_else(|| self.turns.get(&fold(&token.text)).copied())
        };
        match tokens {
            [] => self.turns.get("_i_").copied(),
            [only] => term(only),
            [left, sign, right] if sign.is_sign('+') => Some(term(left)? + term(right)?),
            [left, sign, right] if sign.is_sign('-') => Some(term(left)? - term(right)?),
            _ => None,
        }
    }

    /// The members that a subscript can choose.
    fn members(&self, array: &str, subscript: &[Token]) -> &'m [Str] {
        let members = self.declarations.arrays.get(&fold(array)).map_or(&[][..], Vec::as_slice);
        match self.index(subscript).filter(|_| members.len() > 1) {
            Some(at) => usize::try_from(at - 1).ok().and_then(|at| members.get(at..=at)).unwrap_or_default(),
            None => members,
        }
    }

    /// The variables of a list, in which an array stands for its members.
    fn names(&self, list: &[Token]) -> Vec<Str> {
        let mut visible = Rowset { open: self.input.open.clone(), ..Rowset::default() };
        if list.iter().any(|token| token.class == crate::sas::tokens::Class::Sign || token.text.starts_with('_')) {
            let names = self.input.columns.iter().map(|column| &column.name).chain(&self.order);
            visible.columns.extend(names.map(|name| RowColumn { name: name.clone(), ..RowColumn::default() }));
        }
        let names = Names::of(list, &visible).names.into_iter().filter(|name| !self.turns.contains_key(&fold(name)));
        names
            .flat_map(|name| self.declarations.arrays.get(&fold(&name)).cloned().unwrap_or_else(|| vec![name]))
            .collect()
    }

    /// The variables of a subscript, which choose a member as a condition would.
    fn choosers(&mut self, subscript: &[Token]) -> Vec<Source> {
        let mut sources = Vec::new();
        for (reference, _) in references(subscript, false, &|name| self.is_array(name)) {
            if let Reference::Column { name, .. } = reference
                && self.index(subscript).is_none()
            {
                sources.extend(through(&self.get(&name.text, name.place), Role::Condition));
            }
        }
        sources
    }

    fn value(&mut self, tokens: &[Token]) -> Vec<Source> {
        let mut sources = Vec::new();
        for (reference, role) in references(tokens, false, &|name| self.is_array(name)) {
            let (names, place) = match reference {
                Reference::Column { name, .. } => (vec![name.text.clone()], name.place),
                Reference::List(list) => (self.names(list), extent(list)),
                Reference::Element(array, subscript) => {
                    sources.extend(self.choosers(subscript));
                    (self.members(&array.text, subscript).to_vec(), array.place)
                }
                Reference::Variable(token) => {
                    sources.extend(through(&self.session.variable(token), role));
                    continue;
                }
                Reference::Calculated(_) | Reference::Query(_) => continue,
            };
            self.spent += names.len() / 4;
            names.iter().for_each(|name| sources.extend(through(&self.get(name, place), role)));
        }
        tidy(sources)
    }

    fn block(&mut self, nodes: &'m [Node<'m>]) {
        for node in nodes {
            self.spent += 1;
            match node {
                Node::Simple((tokens, optional)) => self.statement(tokens, *optional),
                Node::Choice(subject, arms) => self.choice(subject, arms),
                Node::Loop(head, body) => self.repeat(head, body),
            }
        }
    }

    fn test(&mut self, condition: &[Token]) {
        if !condition.is_empty() {
            let sources = self.value(condition);
            self.conditions.push((sources, extent(condition)));
        }
    }

    fn choice(&mut self, subject: &[Token], arms: &'m [(&'m [Token], Vec<Node<'m>>)]) {
        let depth = self.conditions.len();
        self.test(subject);
        let mut taken: Vec<Layer> = Vec::new();
        for (condition, nodes) in arms {
            self.test(condition);
            // In a long chain of ELSE IF the same few variables are tested again and again.
            if let [.., earlier, last] = &self.conditions[depth..]
                && earlier.0 == last.0
            {
                self.conditions.swap_remove(self.conditions.len() - 2);
            }
            self.layers.push(Layer::new());
            self.block(nodes);
            taken.extend(self.layers.pop());
        }
        self.conditions.truncate(depth);
        let ways = taken.len() + usize::from(arms.last().is_none_or(|(condition, _)| !condition.is_empty()));
        let mut merged: BTreeMap<Str, (RowColumn, usize)> = BTreeMap::new();
        for (name, column) in taken.into_iter().flatten() {
            let (whole, count) = merged.entry(name).or_insert_with(|| (column.clone(), 0));
            whole.sources.extend(column.sources);
            *count += 1;
        }
        for (name, (mut column, count)) in merged {
            column.sources.extend(self.held(&name).filter(|_| count < ways).into_iter().flat_map(|old| old.sources));
            column.sources = tidy(column.sources);
            if let Some(layer) = self.layers.last_mut() {
                layer.insert(name, column);
            }
        }
    }

    /// A loop over arrays is followed turn by turn, so that their members do not mix.
    fn repeat(&mut self, head: &'m [Token], body: &'m [Node<'m>]) {
        let (range, condition) = cut(head, |token| token.among("while until"));
        let is_over = word_at(head, 0, "over") && !sign_at(head, 1, '=');
        let counter = if is_over { Some("_i_".into()) } else { range.first().map(|name| fold(&name.text)) };
        let (first, last) = cut(cut(after(range, 2), |token| token.is("by")).0, |token| token.is("to"));
        if sign_at(range, 1, '=') {
            let bounds = [self.value(first), self.value(last)].concat();
            self.set(&range[0].text, through(&bounds, Role::Transformation), extent(range), false);
        }
        let mut inner = vec![head];
        simple(body, &mut inner);
        let arrays =
            inner.iter().copied().flatten().filter_map(|token| self.declarations.arrays.get(&fold(&token.text)));
        let longest = arrays.map(Vec::len).max().unwrap_or(0) as i64;
        let bound = |tokens: &[Token]| self.index(tokens).filter(|_| !tokens.is_empty());
        let from = bound(first).unwrap_or(1);
        let to = bound(last).unwrap_or(if from > 1 && last.is_empty() { from } else { longest });
        let (from, to) = (from.min(to).max(0), from.max(to).min(longest + 1));
        let depth = self.conditions.len();
        match counter.filter(|_| longest > 1 && from <= to) {
            Some(counter) if self.spent < BUDGET => {
                for turn in from..=to {
                    self.turns.insert(counter.clone(), turn);
                    self.test(condition);
                    self.block(body);
                    self.conditions.truncate(depth);
                    if self.spent > 2 * BUDGET {
                        self.session
                            .report(LIMIT.at(extent(head), "A loop over arrays was too long to follow to its end."));
                        break;
                    }
                }
                self.turns.remove(&counter);
            }
            _ => {
                for _ in 0..if self.spent < BUDGET { 2 } else { 1 } {
                    self.test(condition);
                    self.block(body);
                    self.conditions.truncate(depth);
                }
            }
        }
    }

    fn statement(&mut self, tokens: &'m [Token], optional: bool) {
        let (first, rest, place) = (&tokens[0], &tokens[1..], extent(tokens));
        let (subscript, tail) = group(rest).filter(|_| !first.among("if put input where")).unwrap_or((&[], rest));
        if sign_at(tail, 0, '=') || (sign_at(tail, 0, '+') && !first.among("input put")) {
            let mut sources = self.value(&tail[1..]);
            let is_sum = tail[0].is_sign('+');
            sources = if is_sum { through(&sources, Role::Aggregation) } else { sources };
            if self.is_array(&first.text) {
                sources.extend(self.choosers(subscript));
                let members = self.members(&first.text, subscript);
                let keeps = optional || is_sum || members.len() > 1 || members.iter().any(|name| name.ends_with(']'));
                self.spent += members.len();
                members.iter().for_each(|name| self.set(name, sources.clone(), place, keeps));
            } else if let Some(name) = subscript.first().filter(|_| first.is("substr")) {
                self.get(&name.text, place);
                self.set(&name.text, through(&sources, Role::Transformation), place, true);
            } else if first.unresolved {
                hidden(&mut self.input);
            } else if first.name().is_some() {
                self.set(&first.text, sources, place, optional || is_sum);
            }
            return self.save_hash(tail);
        }
        match fold(&first.text).as_str() {
            "if" | "delete" | "stop" => {
                let depth = self.conditions.len();
                self.test(rest);
                self.conditions
                    .iter()
                    .for_each(|(tested, place)| self.input.influenced_by(tested, Role::Filter, Some(*place)));
                self.conditions.truncate(depth);
            }
            "output" => self.output(rest),
            "infile" => {
                self.infile = self.session.file(rest).map(|target| match target {
                    // The fields of a text file are whatever the INPUT statement calls them.
                    crate::sas::tables::Target::Stored(key) => Rowset::unknown(key),
                    other => self.session.rows(&other, place),
                });
                if let Some(file) = &self.infile {
                    self.input.inherit(file);
                }
            }
            "input" => {
                let (list, file) = (fields(rest), self.infile.clone().unwrap_or_default());
                if list.iter().any(|token| token.unresolved) {
                    hidden(&mut self.input);
                }
                for name in self.names(&list) {
                    let sources = file.column(&name, self.session.out).map(|column| column.sources);
                    self.set(&name, sources.unwrap_or_default(), place, optional);
                }
            }
            "file" if self.is_last_run => {
                self.file = self
                    .files
                    .iter()
                    .position(|(own, _)| own.first().map(|name| &name.text) == rest.first().map(|name| &name.text));
                if self.file.is_none() {
                    self.file = Some(self.files.len());
                    self.files.push((rest, Rowset::default()));
                }
            }
            "put" => {
                let Some(file) = self.file else { return };
                for name in self.names(&fields(rest)) {
                    let column = computed(&name, self.get(&name, place), place);
                    add(&mut self.files[file].1, column);
                }
            }
            "call" if !rest.is_empty() => self.call(&rest[0], &commas(inside(&rest[1..])), place),
            _ if first.unresolved => hidden(&mut self.input),
            _ => self.save_hash(tokens),
        }
    }

    fn call(&mut self, routine: &Token, arguments: &[&[Token]], place: Place) {
        match arguments {
            [[name], value, ..] if routine.among("symput symputx") && name.is_text() => {
                let sources = self.value(value);
                self.session.variables.insert(fold(name.text.trim()), sources);
            }
            _ if routine.is("missing") => {
                for list in arguments {
                    let names = self.names(after(list, usize::from(word_at(list, 0, "of"))));
                    // It mostly readies the variables that a hash object then fills, so their sources stay.
                    let fresh: Vec<Str> = names.into_iter().filter(|name| self.held(name).is_none()).collect();
                    fresh
                        .iter()
                        .filter(|_| self.input.open.is_empty())
                        .collect::<Vec<_>>()
                        .into_iter()
                        .for_each(|name| self.set(name, Vec::new(), place, true));
                }
            }
            _ if routine.among("cats catt catx") => {
                let sources: Vec<Source> = arguments.iter().flat_map(|argument| self.value(argument)).collect();
                if let Some([name]) = arguments.get(usize::from(routine.is("catx"))) {
                    self.set(&name.text, through(&sources, Role::Transformation), place, true);
                }
            }
            _ => {}
        }
    }

    /// Writes the table that a call such as `h.output(dataset: 'totals')` names.
    fn save_hash(&mut self, tokens: &[Token]) {
        let Some(call) =
            tokens.windows(3).find(|three| self.is_last_run && three[1].is_sign('.') && three[2].is("output"))
        else {
            return;
        };
        let name = dataset_argument(tokens).map(crate::sas::macros::tokens_of).unwrap_or_default();
        let Some((dataset, _)) = Dataset::parse(&name) else { return };
        let mut rows = emptied(&self.input);
        for variable in method_arguments(self.all, &call[0].text, "definedata") {
            rows.columns.push(computed(&variable.text, self.get(&variable.text, variable.place), variable.place));
        }
        self.session.write(&dataset, rows);
    }

    /// Adds what the variables hold now to the tables that `OUTPUT` names, or to all.
    fn output(&mut self, names: &[Token]) {
        if !self.is_last_run {
            return;
        }
        let own = self.order.iter().filter(|name| self.input.position(name).is_none());
        let mut visible: Vec<Str> = self.input.columns.iter().map(|column| &column.name).chain(own).cloned().collect();
        visible.retain(|name| !self.declarations.automatic.contains(&fold(name)));
        self.spent += visible.len() / 4;
        let blank = |name: &Str| RowColumn { name: name.clone(), ..RowColumn::default() };
        let columns: Vec<RowColumn> =
            visible.iter().map(|name| self.held(name).unwrap_or_else(|| blank(name))).collect();
        let named = datasets(names).0;
        for (output, rows) in self.outputs.iter().zip(&mut self.written) {
            let is_named = |one: &Dataset| {
                let libraries = one.library.as_ref().zip(output.library.as_ref());
                one.name.eq_ignore_ascii_case(&output.name)
                    && libraries.is_none_or(|(own, their)| own.eq_ignore_ascii_case(their))
            };
            if named.is_empty() || named.iter().any(is_named) {
                columns.iter().for_each(|column| add(rows, column.clone()));
                self.conditions
                    .iter()
                    .for_each(|(tested, place)| rows.influenced_by(tested, Role::Filter, Some(*place)));
            }
        }
    }
}
