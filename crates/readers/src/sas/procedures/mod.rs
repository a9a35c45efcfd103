//! Procedures other than SQL. One that is not known here still links the tables that it reads to those it writes.

mod cubes;
pub mod maps;
mod moving;
mod summaries;

use lineal_model::{Role, Rowset};

use super::codes::TABLE_LEVEL;
use super::rows::{Names, add, computed, emptied, opaque, through};
use super::session::Session;
use super::tokens::{Dataset, Token, after, among, cut, extent, option, options, sign_at, word_at};

/// Procedures whose output is their input, with rows chosen or values changed in place.
const COPYING: &str = "sort surveyselect standard stdize rank mi expand score upload download partition";
/// Procedures that show their input.
const SHOWING: &str = "print report tabulate sgplot sgpanel sgscatter gplot gchart";
/// Statements that name the variables which a procedure uses.
const USING: &str =
    "var variables class id column columns table tables model weight freq sum vbar hbar plot histogram vbox hbox";

/// The statements of a procedure.
pub type Body<'b> = &'b [&'b [Token]];

/// What follows the keyword in each statement that starts with one of these.
fn every<'b>(body: Body<'b>, keywords: &'b str) -> impl Iterator<Item = &'b [Token]> {
    body.iter().filter(|tokens| tokens[0].among(keywords)).map(|tokens| &tokens[1..])
}

/// The variable lists of those statements, as one, without their options.
fn lists(body: Body, keywords: &str) -> Vec<Token> {
    every(body, keywords).flat_map(|tokens| cut(tokens, |token| token.is_sign('/')).0).cloned().collect()
}

impl Session<'_> {
    pub fn procedure(&mut self, name: &str, head: &[Token], body: Body) {
        let requested = std::mem::take(&mut self.requested);
        let read = match name {
            "olap" => return self.cube(head, body),
            "infomaps" => return self.maps(head, body),
            "append" => return self.append_statement(head, None),
            "copy" => return self.copy(head, body, None),
            "datasets" => return self.datasets(head, body),
            "delete" => return Dataset::option(head, "data").iter().for_each(|dataset| self.delete(dataset)),
            "import" | "export" => return self.transfer(name == "import", head, body),
            "casutil" => return self.cas_tables(head, body),
            "template" | "fcmp" | "printto" | "options" | "http" | "catalog" | "registry" => return,
            "means" | "summary" | "univariate" | "hpsummary" | "freq" | "transpose" => {
                let rows = self.input(head, body);
                self.summarise(name, head, body, &rows);
                rows
            }
            _ if among(COPYING, name) => self.copying(name, head, body),
            _ => return self.other(name, head, body, requested),
        };
        requested.iter().for_each(|dataset| self.write(dataset, opaque(&read)));
    }

    /// The rows of `DATA=`, or else of the table that was made last, after any `WHERE`.
    fn input(&mut self, head: &[Token], body: Body) -> Rowset {
        let last = || Dataset::new(None, "_last_", self.evidence.place.unwrap_or_default());
        let mut rows = self.read(&Dataset::option(head, "data").unwrap_or_else(last));
        every(body, "where").for_each(|condition| self.filter(&mut rows, condition));
        rows
    }

    fn copying(&mut self, name: &str, head: &[Token], body: Body) -> Rowset {
        let mut rows = self.input(head, body);
        self.decided_by(&mut rows, &lists(body, "by strata"), if name == "sort" { Role::Sort } else { Role::Group });
        let used = self.listed(&rows, &lists(body, "var"));
        let ranks = Names::of(&lists(body, "ranks"), &rows).names;
        let mut changed: Vec<_> = used
            .iter()
            .zip(&ranks)
            .map(|(column, name)| (name.clone(), column.sources.clone(), column.place))
            .collect();
        changed.extend(
            used.iter().skip(ranks.len()).map(|column| (column.name.clone(), column.sources.clone(), column.place)),
        );
        for (from, to) in every(body, "convert").flat_map(|tokens| options(cut(tokens, |token| token.is_sign('/')).0)) {
            let sources = self.required(&rows, &from.text, from.place);
            changed.extend(to.first().map(|to| (to.text.clone(), sources, Some(from.place))));
        }
        for (name, sources, place) in changed {
            add(&mut rows, computed(&name, through(&sources, Role::Window), place.unwrap_or_default()));
        }
        if name != "sort" && name != "rank" {
            rows.open.extend(rows.open.is_empty().then(Default::default));
        }
        let own = Dataset::option(head, "data").or(self.last.clone()).filter(|_| name == "sort");
        let in_place = own.map(|dataset| Dataset { options: &[], ..dataset });
        let output =
            Dataset::option(head, "out").or_else(|| every(body, "output").find_map(|one| Dataset::option(one, "out")));
        for dataset in output
            .or(in_place)
            .into_iter()
            .chain(Dataset::option(head, "dupout"))
            .chain(Dataset::option(head, "uniqueout"))
        {
            self.write(&dataset, rows.clone());
        }
        rows
    }

    fn other(&mut self, name: &str, head: &[Token], body: Body, requested: Vec<Dataset>) {
        let mut outputs: Vec<(Dataset, bool)> = requested.into_iter().map(|dataset| (dataset, false)).collect();
        let mut inputs = Vec::new();
        for tokens in [head].into_iter().chain(body.iter().copied()) {
            let is_scoring = !std::ptr::eq(tokens, head) && word_at(tokens, 0, "output score");
            for (option, value) in options(tokens)
                .into_iter()
                .filter(|(_, value)| value.first().is_some_and(|first| first.name().is_some()))
            {
                let Some((dataset, _)) =
                    Dataset::parse(value).filter(|(dataset, _)| !dataset.name.eq_ignore_ascii_case("_all_"))
                else {
                    continue;
                };
                let is_output = option.text.to_ascii_lowercase().starts_with("out") && !option.among("outfile outputfmt outline outlineattrs outfmt outlib outcat output outpath outlierattrs outorder");
                if is_output || option.is("cntlout") {
                    outputs.push((dataset, is_scoring && option.is("out")));
                } else if option.among("data base compare cntlin inest inmodel testdata links nodes")
                    && !matches!(name, "cas" | "iml")
                {
                    inputs.push(dataset);
                }
            }
            if matches!(name, "iml" | "ds2")
                && !sign_at(tokens, 1, '=')
                && let Some((dataset, _)) = Dataset::parse(after(tokens, 1))
            {
                inputs.extend(word_at(tokens, 0, "use edit set merge").then(|| dataset.clone()));
                outputs.extend(word_at(tokens, 0, "create data").then_some((dataset, false)));
            }
        }
        let place = self.evidence.place.unwrap_or_else(|| extent(head));
        if name == "cas" && !body.is_empty() {
            self.report(super::codes::DYNAMIC.at(place, "The actions of PROC CAS were not read."));
        }
        if inputs.is_empty() && among(SHOWING, name) {
            inputs.extend(self.last.clone());
        }
        let parts = inputs.iter().map(|dataset| self.read(dataset)).collect();
        let mut rows = self.stack(parts);
        let mut shown = Rowset::default();
        if inputs.len() == 1 {
            every(body, "where").for_each(|condition| self.filter(&mut rows, condition));
            self.decided_by(&mut rows, &lists(body, "by"), Role::Group);
            shown.columns = self.used(&rows, body, name);
        }
        if among(SHOWING, name) || (outputs.is_empty() && !shown.columns.is_empty()) {
            let columns =
                if shown.columns.is_empty() && name == "print" { rows.columns.clone() } else { shown.columns.clone() };
            self.present(&Rowset { columns, ..emptied(&rows) });
        }
        if !outputs.is_empty() && !inputs.is_empty() && name != "contents" {
            self.report(TABLE_LEVEL.at(place, format!("PROC {} is followed table by table.", name.to_uppercase())));
        }
        for (dataset, is_scored) in outputs {
            let mut own = opaque(&rows);
            shown.columns.iter().for_each(|column| own.influenced_by(&column.sources, Role::Group, column.place));
            if is_scored && inputs.len() == 1 {
                // A model's OUTPUT has the input's columns, and statistics that come from all that the model uses.
                (own.columns, own.open) = (rows.columns.clone(), rows.open.iter().cloned().chain(own.open).collect());
                let sources: Vec<_> = shown
                    .columns
                    .iter()
                    .flat_map(|column| through(&column.sources, Role::Transformation))
                    .map(|source| source.guessed(true))
                    .collect();
                let statistics = every(body, "output")
                    .flat_map(options)
                    .filter(|(option, _)| !option.among("out copyvars copyvar alpha"));
                for name in statistics.filter_map(|(_, value)| value.first().filter(|first| first.name().is_some())) {
                    add(&mut own, computed(&name.text, sources.clone(), name.place));
                }
            } else if name == "report" {
                own.columns.clone_from(&shown.columns);
            }
            self.write(&dataset, own);
        }
    }

    /// The columns that a procedure's statements name. Words that may be statistics count only if they are listed.
    fn used(&mut self, rows: &Rowset, body: Body, name: &str) -> Vec<lineal_model::RowColumn> {
        let mut used = Rowset::default();
        let computed_here: Vec<&Token> = every(body, "compute").filter_map(<[Token]>::first).collect();
        for tokens in body.iter().filter(|tokens| !(name == "tabulate" && tokens[0].among("table tables"))) {
            let list = cut(&tokens[1..], |token| token.is_sign('/')).0;
            let mut names: Vec<Token> = match tokens[0].among(USING) {
                true if name == "report" => {
                    list.iter().filter(|token| !token.among("n sum mean min max pctn pctsum")).cloned().collect()
                }
                true => super::tokens::outer(list).map(|(_, token)| token.clone()).collect(),
                false => Vec::new(),
            };
            if name.starts_with("sg") {
                let roles = ["x", "y", "response", "group", "category"]
                    .into_iter()
                    .filter_map(|role| option(tokens, role)?.first());
                names.extend(roles.cloned());
            }
            names.retain(|token| !computed_here.iter().any(|own| own.text.eq_ignore_ascii_case(&token.text)));
            for name in Names::of(&names, rows).names {
                let place = extent(tokens);
                if let Some(column) = self.column(rows, &name, place) {
                    add(&mut used, computed(&name, column.sources, place));
                }
            }
        }
        used.columns
    }
}
