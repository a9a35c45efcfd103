//! MEANS, SUMMARY, UNIVARIATE, FREQ and TRANSPOSE.

use lineal_model::{Key, Kind, Open, Role, RowColumn, Rowset, Source, Str, fold};
use rustc_hash::FxHashSet;

use super::{Body, every, lists};
use crate::sas::rows::{Names, add, computed, emptied, through, tidy};
use crate::sas::session::Session;
use crate::sas::tokens::{Dataset, Token, cut, extent, group, outer, sign_at, value};

fn sources(columns: &[RowColumn], role: Role) -> Vec<Source> {
    tidy(columns.iter().flat_map(|column| through(&column.sources, role)).collect())
}

impl Session<'_> {
    pub fn summarise(&mut self, name: &str, head: &[Token], body: Body, input: &Rowset) {
        let mut input = input.clone();
        let keys = self.decided_by(&mut input, &lists(body, "by class"), Role::Group);
        let grouped = Rowset { columns: keys, ..emptied(&input) };
        match name {
            "freq" => self.frequencies(body, &input, &grouped),
            "transpose" => self.transpose(head, body, &input, grouped),
            _ => self.statistics(body, &input, grouped),
        }
    }

    fn statistics(&mut self, body: Body, input: &Rowset, mut grouped: Rowset) {
        self.listed(input, &lists(body, "id")).into_iter().for_each(|column| add(&mut grouped, column));
        let weights = sources(&self.listed(input, &lists(body, "weight freq")), Role::Aggregation);
        let mut analysed = self.listed(input, &lists(body, "var"));
        if analysed.is_empty() {
            analysed.extend(input.columns.iter().filter(|column| grouped.position(&column.name).is_none()).cloned());
        }
        let summed = |name: &str, column: &RowColumn, place| {
            computed(name, [through(&column.sources, Role::Aggregation), weights.clone()].concat(), place)
        };
        let as_they_are = |rows: &mut Rowset, place| {
            analysed.iter().for_each(|column| add(rows, summed(&column.name, column, place)))
        };
        if every(body, "output").next().is_none() {
            as_they_are(&mut grouped, self.evidence.place.unwrap_or_default());
            return self.present(&grouped);
        }
        for statement in every(body, "output") {
            let Some(dataset) = Dataset::option(statement, "out") else { continue };
            let (list, settings) = cut(statement, |token| token.is_sign('/'));
            let (mut rows, place) = (grouped.clone(), extent(statement));
            // Each request is `statistic(variables)=names`, of which the variables and the names may be left out.
            let starts_request = |&(at, token): &(usize, &Token)| {
                token.name().is_some()
                    && sign_at(group(&list[at + 1..]).map_or(&list[at + 1..], |(_, rest)| rest), 0, '=')
            };
            let starts: Vec<usize> = outer(list).filter(starts_request).map(|(at, _)| at).chain([list.len()]).collect();
            let requests = starts
                .windows(2)
                .map(|pair| &list[pair[0]..pair[1]])
                .filter(|request| !request[0].among("out pctlpts pctlpre"));
            let requests: Vec<&[Token]> = requests.collect();
            for request in &requests {
                let chosen = group(&request[1..]).map(|(variables, _)| self.listed(input, variables));
                let names = Names::of(cut(request, |token| token.is_sign('=')).1, input).names;
                for (at, column) in chosen.as_ref().unwrap_or(&analysed).iter().enumerate() {
                    let name = match names.get(at) {
                        Some(name) => name.clone(),
                        None if settings.iter().any(|token| token.is("autoname")) => format!(
                            "{}_{}",
                            column.name,
                            if request[0].is("std") { "StdDev" } else { &request[0].text }
                        )
                        .into(),
                        None if names.is_empty() => column.name.clone(),
                        None => continue,
                    };
                    add(&mut rows, summed(&name, column, extent(request)));
                }
                names.iter().for_each(|name| add(&mut rows, computed(name, Vec::new(), extent(request))));
            }
            if requests.is_empty() {
                as_they_are(&mut rows, place);
            }
            let automatic = ["_TYPE_", "_FREQ_"].into_iter().chain(requests.is_empty().then_some("_STAT_"));
            automatic.for_each(|name| add(&mut rows, computed(name, Vec::new(), place)));
            let has_unknown = statement.iter().any(|token| token.unresolved || token.among("pctlpts idgroup"));
            if has_unknown || lists(body, "var class by").iter().any(|token| token.unresolved) {
                rows.open.push(Open::default());
            } else if every(body, "var").next().is_none() {
                rows.open.extend(input.open.iter().map(|open| Open { inferred: true, ..open.clone() }));
            }
            self.write(&dataset, rows);
        }
    }

    fn frequencies(&mut self, body: Body, input: &Rowset, grouped: &Rowset) {
        let weights = self.listed(input, &lists(body, "weight"));
        for statement in every(body, "tables table") {
            let (list, settings) = cut(statement, |token| token.is_sign('/'));
            let (mut rows, keys) = (grouped.clone(), self.listed(input, list));
            let counted = sources(if weights.is_empty() { &keys } else { &weights }, Role::Aggregation);
            for key in keys {
                rows.influenced_by(&key.sources, Role::Group, key.place);
                add(&mut rows, key);
            }
            let has = |word: &str| settings.iter().any(|token| token.is(word));
            let more = [("outpct", ["PCT_ROW", "PCT_COL"]), ("outcum", ["CUM_FREQ", "CUM_PCT"])];
            for name in ["COUNT", "PERCENT"]
                .into_iter()
                .chain(more.into_iter().filter(|(word, _)| has(word)).flat_map(|(_, names)| names))
            {
                add(&mut rows, computed(name, counted.clone(), extent(statement)));
            }
            rows.open.extend(list.iter().any(|token| token.unresolved).then(Open::default));
            match Dataset::option(settings, "out") {
                Some(dataset) => self.write(&dataset, rows),
                None => self.present(&rows),
            }
        }
        for dataset in every(body, "output").filter_map(|statement| Dataset::option(statement, "out")) {
            self.write(&dataset, crate::sas::rows::opaque(grouped));
        }
    }

    /// The names of the new columns come from the data, so whichever a later step uses holds the values of `VAR`.
    fn transpose(&mut self, head: &[Token], body: Body, input: &Rowset, mut rows: Rowset) {
        let Some(dataset) = Dataset::option(head, "out") else { return };
        let place = self.evidence.place.unwrap_or(dataset.place);
        self.listed(input, &lists(body, "copy")).into_iter().for_each(|column| add(&mut rows, column));
        let ids = self.listed(input, &lists(body, "id"));
        let mut values = self.listed(input, &lists(body, "var"));
        if every(body, "var").next().is_none() {
            let is_other = |column: &&RowColumn| {
                rows.position(&column.name).is_none()
                    && !ids.iter().any(|id| id.name.eq_ignore_ascii_case(&column.name))
                    && !column.data_type.as_ref().is_some_and(|own| own.starts_with("char"))
            };
            values.extend(input.columns.iter().filter(is_other).cloned());
            values.iter_mut().flat_map(|column| &mut column.sources).for_each(|source| source.inferred = true);
        }
        let moved = [sources(&values, Role::Transformation), sources(&ids, Role::Condition)].concat();
        for (option, default) in [("name", "_NAME_"), ("label", "_LABEL_")] {
            add(&mut rows, computed(value(head, option).unwrap_or(default), Vec::new(), place));
        }
        let prefix = value(head, "prefix").unwrap_or(if ids.is_empty() { "COL" } else { "" });
        if ids.is_empty() {
            add(&mut rows, computed(&format!("{prefix}1"), moved.clone(), place));
        }
        // The values wait in a part of the step, from which each column that is asked for is then derived.
        let Some(step) = self.evidence.via else { return };
        let identity = self.identity(step, "Transposed");
        let holder = self.out.define_as(step, Kind::TempTable, "Transposed", &identity).at(place).key;
        self.spread.insert(holder, (fold(prefix), moved.clone(), self.evidence));
        rows.influenced_by(&moved, Role::Group, Some(place));
        rows.open.push(Open { objects: vec![(holder, Kind::TempColumn)], ..Open::default() });
        self.write(&dataset, rows);
    }

    /// Gives values to the transposed columns that this or another program turned out to use.
    pub fn fill_transposed(&mut self) {
        if self.spread.is_empty() {
            return;
        }
        let mut pending: Vec<(Key, Str)> = self.asked.iter().cloned().collect();
        for &table in self.findings.shapes.keys() {
            self.findings.asked_seen.insert(table);
            pending.extend(self.knowledge.seen.get(&table).into_iter().flatten().map(|name| (table, name.clone())));
        }
        pending.sort_unstable();
        let mut visited = FxHashSet::default();
        while let Some((table, name)) = pending.pop() {
            if !visited.insert((table, fold(&name))) {
                continue;
            }
            if let Some((_, sources, evidence)) =
                self.spread.get(&table).filter(|own| fold(&name).starts_with(own.0.as_str()))
            {
                let member = self.out.mention(table, Kind::TempColumn, &name).key;
                sources.iter().for_each(|source| self.out.derives(source.guessed(true), member, *evidence));
            }
            let sides = self.passes.get(&table).into_iter().flatten().filter(|open| open.admits(&name));
            pending.extend(sides.flat_map(|open| &open.objects).map(|(object, _)| (*object, name.clone())));
        }
    }
}
