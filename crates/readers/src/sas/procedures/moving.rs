//! Procedures that move whole tables: APPEND, COPY, DATASETS, IMPORT, EXPORT and CASUTIL.

use lineal_model::{Place, fold};

use super::{Body, every};
use crate::format::has_ending;
use crate::sas::codes::DYNAMIC;
use crate::sas::libraries::Library;
use crate::sas::session::Session;
use crate::sas::tables::Target;
use crate::sas::tokens::{Dataset, Token, extent, option, options, value, word_at};
use crate::workbook::WORKBOOKS;

impl Session<'_> {
    pub(super) fn append_statement(&mut self, tokens: &[Token], library: Option<&str>) {
        let Some(base) = Dataset::option(tokens, "base out") else { return };
        let Some(data) = Dataset::option(tokens, "data new").map(|data| data.or_in(library)).or(self.last.clone())
        else {
            return;
        };
        let rows = self.read(&data);
        self.append(&base.or_in(library), rows);
    }

    /// Forgets a WORK table, so that one which is appended to afterwards starts empty.
    pub fn delete(&mut self, dataset: &Dataset) {
        if dataset.library.as_ref().is_none_or(|library| self.library(library).is_none()) {
            self.tables.remove(&Target::Work(dataset.name.clone()).slot());
        }
    }

    pub(super) fn copy(&mut self, head: &[Token], body: Body, library: Option<&str>) {
        let (from, to) = (value(head, "in inlib").or(library), value(head, "out outlib"));
        let selected: Vec<Token> = super::lists(body, "select");
        if selected.is_empty() {
            self.report(
                DYNAMIC.at(extent(head), "This copies a whole library, whose tables are only known when SAS runs."),
            );
        }
        for name in selected.iter().filter(|token| token.name().is_some()) {
            let rows = self.read(&Dataset::new(from, &name.text, name.place));
            self.write(&Dataset::new(to, &name.text, name.place), rows);
        }
    }

    pub(super) fn datasets(&mut self, head: &[Token], body: Body) {
        let (library, mut modified) = (value(head, "library lib dd"), None);
        let table = |name: &Token| Dataset::new(library, &name.text, name.place);
        for (at, tokens) in body.iter().enumerate() {
            let rest = &tokens[1..];
            match lineal_model::fold(&tokens[0].text).as_str() {
                "append" => self.append_statement(rest, library),
                "copy" => self.copy(rest, &body[at + 1..body.len().min(at + 2)], library),
                "delete" => {
                    rest.iter().take_while(|token| token.name().is_some()).for_each(|name| self.delete(&table(name)))
                }
                "modify" => modified = rest.first().map(table),
                "change" => {
                    for (old, new) in options(rest).into_iter().filter_map(|(old, new)| Some((old, new.first()?))) {
                        let rows = self.read(&table(old));
                        self.delete(&table(old));
                        self.write(&table(new), rows);
                    }
                }
                "rename" => {
                    let Some(dataset) = &modified else { continue };
                    let mut rows = self.read(dataset);
                    self.rename(&mut rows, rest);
                    self.write(dataset, rows);
                }
                _ => {}
            }
        }
    }

    /// PROC IMPORT or PROC EXPORT.
    pub(super) fn transfer(&mut self, is_import: bool, head: &[Token], body: Body) {
        let Some(name) = option(head, "datafile outfile file") else { return };
        let Some(first) = name.first() else { return };
        let path = if first.is_text() { Some(&first.text) } else { self.filerefs.get(&fold(&first.text)) };
        let workbook = path.filter(|path| has_ending(path, WORKBOOKS)).map(|path| path.to_string());
        // Either is an option of the procedure, or a statement of its own.
        let named = |word| [head].iter().chain(body).find_map(|tokens| value(tokens, word));
        let sheet = named("sheet").or_else(|| named("range").filter(|range| !range.starts_with('$')));
        let file = match workbook.zip(sheet) {
            Some((path, sheet)) => Some(self.sheet(&path, sheet)),
            None => self.file(name),
        };
        let (Some(file), place) = (file, extent(&name[..1])) else { return };
        if !is_import {
            let rows = self.input(head, body);
            self.store(&file, rows, place);
        } else if let Some(dataset) = Dataset::option(head, "out") {
            let rows = match file {
                // A workbook that a program writes may have other sheets, and SAS changes names that it cannot use.
                Target::Stored(key) => lineal_model::Rowset::unknown(key),
                other => self.rows(&other, place),
            };
            self.write(&dataset, rows);
        }
    }

    /// A table of a caslib. It is one with the file that it is saved in or loaded from, unless that is a data file.
    fn cas_table(&mut self, caslib: &str, name: &str, place: Place) -> Target {
        let name = name.trim_end_matches(".sashdat").trim_end_matches(".sas7bdat");
        match name.starts_with('&') {
            true => self.locate(&Dataset::new(Some(caslib), name, place)),
            false => self.locate_in(&Library::named(caslib), name, place),
        }
    }

    pub(super) fn cas_tables(&mut self, head: &[Token], body: Body) {
        for tokens in every(body, "load save promote copy") {
            let caslib = |option: &str| value(tokens, option).or_else(|| value(head, option));
            let (from, place) = (caslib("incaslib"), extent(tokens));
            let (name, rows, origin) = if let Some(dataset) = Dataset::option(tokens, "data") {
                (dataset.name.to_string(), self.read(&dataset), None)
            } else {
                let Some(name) = value(tokens, "casdata file") else { continue };
                let file = option(tokens, "file").and_then(|path| self.file(path));
                let source = file.unwrap_or_else(|| self.cas_table(from.unwrap_or("CASUSER"), name, place));
                let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
                (
                    name.rsplit_once('.').map_or(name, |(stem, _)| stem).into(),
                    self.rows(&source, place),
                    Some(source.slot()),
                )
            };
            let target = self.cas_table(
                caslib("outcaslib").or(from).unwrap_or("CASUSER"),
                value(tokens, "casout").unwrap_or(&name),
                place,
            );
            if origin != Some(target.slot()) {
                match (0..tokens.len())
                    .any(|at| word_at(tokens, at, "append"))
                    .then(|| self.existing(&target, place))
                    .flatten()
                {
                    Some(base) => self.change(&target, base, rows, place),
                    None => self.store(&target, rows, place),
                }
            }
        }
    }
}
