//! The elements and edges of a report.

use lineal_model::{Code, EdgeType, Evidence, Fragment, Key, Kind, Place, Role, Source, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, Page, Reference, Referent, Report, Visual};
use crate::cubes::{Member, Named};
use crate::powerbi::dax::Names;

const UNKNOWN: Code = Code::warning("unknown-column", "Remove the field from the report, or restore it in the model.");

/// Writes what the report, whose element is `key`, holds.
pub fn bind(report: &Report, key: Key, names: Names, out: &mut Fragment) {
    let mut measures = Named::default();
    for measure in &report.measures {
        let code = &measure.formula.code;
        let draft =
            out.define(key, Kind::Measure, &measure.name).at(code.whole()).detail("expression", code.text().trim());
        measures.insert(&measure.name, Member { key: draft.key, object: key });
    }
    let names = Names { extra: Some(&measures), ..names };
    for measure in &report.measures {
        let member = key.child(Kind::Measure, &measure.name);
        let value = names.evaluate(&measure.formula, member, Some(&measure.table), false, out);
        value.fill(member, key, Evidence::new(member, measure.formula.code.whole()), out);
    }

    let mut binder = Binder { report: key, names, out, pages: FxHashMap::default(), shown: FxHashMap::default() };
    let mut pages = Vec::new();
    for (position, page) in report.pages.iter().enumerate() {
        let identity = if page.id.is_empty() { fold(&page.name) } else { page.id.clone() };
        let own = binder.out.define_as(key, Kind::Page, &page.name, &identity).at(page.place).position(position).key;
        binder.pages.insert(&page.id, own);
        pages.push(own);
    }
    for (bookmark, page) in &report.bookmarks {
        binder.pages.extend(binder.pages.get(page.as_str()).map(|&page| (bookmark.as_str(), page)));
    }
    binder.influence(&report.filters, Role::Filter, key, &[&[key], &pages[..]].concat());
    report.pages.iter().zip(&pages).for_each(|(page, &own)| binder.page(page, own));
    report.pages.iter().zip(&pages).for_each(|(page, &own)| binder.drillthrough(page, own));
}

struct Binder<'a, 'o> {
    report: Key,
    names: Names<'a>,
    out: &'o mut Fragment,
    /// By their own ids, and by those of the bookmarks that show them.
    pages: FxHashMap<&'a str, Key>,
    /// For each column and measure, the pages and visuals that show it.
    shown: FxHashMap<Key, Vec<(Key, Key)>>,
}

impl Binder<'_, '_> {
    fn evidence(&self, via: Key, place: Place) -> Evidence {
        Evidence::new(via, place).guessed(self.names.guessed)
    }

    /// What a reference in `user` stands for. Its table then feeds the report.
    fn resolve(&mut self, reference: &Reference, user: Key) -> Vec<Member> {
        let (Reference { table, name, .. }, model) = (reference, self.names.model);
        let own = self.names.extra.and_then(|measures| measures.get(name)).copied();
        let found = match &reference.kind {
            Referent::Measure => {
                own.or_else(|| model.measure(name, self.out)).or(model.kpis.get(name).copied()).map(|one| vec![one])
            }
            Referent::Hierarchy(Some(level)) => model.attributes(table, &[name, level], self.out),
            // A column may share its name with a hierarchy. A cube's attribute can come with a property after a dot.
            _ => match model.dimensions.get(table).and_then(|table| table.attributes.get(name)) {
                Some(&column) if reference.kind == Referent::Column => Some(vec![column]),
                _ if model.names.is_empty() => model.attributes(table, &[name], self.out),
                _ => model.attributes(table, &name.split('.').collect::<Vec<_>>(), self.out),
            },
        };
        // A column that became a measure is still called a column.
        let Some(members) = found.or_else(|| own.or(model.measures.get(name).copied()).map(|measure| vec![measure]))
        else {
            let message = format!("The report uses {table}[{name}], which its model does not have.");
            self.out.report(UNKNOWN.at(reference.place, message).about(user));
            return Vec::new();
        };
        let evidence = self.evidence(user, reference.place);
        members.iter().for_each(|member| self.out.feeds(member.object, self.report, evidence));
        members
    }

    fn influence(&mut self, references: &[Reference], role: Role, via: Key, targets: &[Key]) {
        for reference in references {
            for member in self.resolve(reference, via) {
                let evidence = self.evidence(via, reference.place);
                targets.iter().for_each(|&target| self.out.influences(member.key, role, target, evidence));
            }
        }
    }

    fn page(&mut self, page: &Page, key: Key) {
        self.influence(&page.filters, Role::Filter, key, &[key]);
        let mut taken = FxHashSet::default();
        for (position, visual) in page.visuals.iter().enumerate() {
            let name = visual_name(visual);
            let has_data = !(visual.fields.is_empty() && visual.formatting.is_empty());
            let via = if has_data {
                let is_own = !visual.id.is_empty() && taken.insert(&visual.id);
                let identity = if is_own { visual.id.clone() } else { position.to_string().into() };
                let draft = self.out.define_as(key, Kind::Visual, &name, &identity).at(visual.place);
                let own = draft.detail("type", type_name(&visual.kind)).key;
                self.visual(visual, own, key);
                own
            } else {
                key
            };
            for (target, place) in &visual.links {
                if let Some(&target) = self.pages.get(target.as_str()) {
                    self.out.link(key, EdgeType::LinksTo, target, Evidence::new(via, *place));
                }
            }
        }
    }

    fn visual(&mut self, visual: &Visual, key: Key, page: Key) {
        let (mut fields, mut calculations) = (Named::default(), Vec::new());
        for (position, field) in visual.fields.iter().enumerate() {
            let draft = self
                .out
                .define_as(key, Kind::Field, &field.name, &field_identity(field))
                .at(field.place)
                .position(position);
            let own = draft
                .detail("summary", field.references.first().and_then(|first| first.aggregate).unwrap_or_default())
                .key;
            field
                .alias
                .iter()
                .chain([&field.name])
                .for_each(|name| fields.insert(name, Member { key: own, object: self.report }));
            calculations.extend(field.formula.as_ref().map(|formula| (formula, own)));
            for reference in &field.references {
                let plain = if field.references.len() > 1 { Role::Transformation } else { Role::Identity };
                let role = if reference.aggregate.is_some() { Role::Aggregation } else { plain };
                for member in self.resolve(reference, key) {
                    let evidence = self.evidence(key, reference.place);
                    self.out.derives(Source::new(member.key, role), own, evidence);
                    if visual.kind.to_lowercase().contains("slicer") {
                        self.out.influences(member.key, Role::Filter, page, evidence);
                    } else {
                        self.shown.entry(member.key).or_default().push((page, key));
                    }
                }
            }
        }
        for (formula, own) in calculations {
            let value = Names { extra: Some(&fields), ..self.names }.evaluate(formula, own, None, false, self.out);
            value.fill(own, self.report, Evidence::new(key, formula.code.whole()), self.out);
        }
        self.influence(&visual.filters, Role::Filter, key, &[key]);
        self.influence(&visual.sorting, Role::Sort, key, &[key]);
        self.influence(&visual.formatting, Role::Filter, key, &[key]);
    }

    /// The files do not say which pages lead to a drillthrough page: it is those that show one of its fields.
    fn drillthrough(&mut self, page: &Page, key: Key) {
        for reference in &page.drillthrough {
            for member in self.resolve(reference, key) {
                for &(from, visual) in self.shown.get(&member.key).into_iter().flatten() {
                    self.out.link(from, EdgeType::LinksTo, key, Evidence::new(visual, reference.place));
                }
            }
        }
    }
}

/// What tells a field from the visual's others, whatever it is captioned.
fn field_identity(field: &Field) -> Str {
    let part = |Reference { table, name, kind, aggregate, .. }: &Reference| {
        let level = if let Referent::Hierarchy(Some(level)) = kind { level } else { "" };
        let table = if *kind == Referent::Measure { "" } else { table };
        [aggregate.unwrap_or_default(), table, name, level]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".")
    };
    let parts: Vec<String> = field.references.iter().map(part).collect();
    if parts.is_empty() { fold(&field.name) } else { fold(&parts.join(",")) }
}

/// The title, or else the type and the first field.
fn visual_name(visual: &Visual) -> String {
    let first =
        visual.fields.first().map(|field| &field.name).or(visual.formatting.first().map(|reference| &reference.name));
    match (&visual.title, first) {
        (Some(title), _) => title.to_string(),
        (None, Some(field)) => format!("{}: {field}", type_name(&visual.kind)),
        (None, None) => type_name(&visual.kind),
    }
}

/// A visual's type in the words of Power BI's own gallery.
fn type_name(kind: &str) -> String {
    let kind = match kind {
        "tableEx" => "table",
        "pivotTable" => "matrix",
        "cardVisual" => "card",
        "advancedSlicerVisual" => "buttonSlicer",
        "actionButton" => "button",
        "textbox" => "textBox",
        "kpi" => return "KPI".into(),
        // A custom visual's type ends in an id.
        _ => match kind.find(|one: char| one.is_ascii_digit()) {
            Some(at) if kind.len() - at > 8 => {
                kind[..at].trim_end_matches(|one: char| one.is_ascii_uppercase() || one == '_')
            }
            _ => kind.trim_end_matches("Visual"),
        },
    };
    let mut words = String::new();
    for (before, character) in std::iter::once(None).chain(kind.chars().map(Some)).zip(kind.chars()) {
        match before {
            None => words.extend(character.to_uppercase()),
            Some(before) if before.is_lowercase() && character.is_uppercase() => {
                words.extend([' ', character.to_ascii_lowercase()])
            }
            Some(_) => words.push(character.to_ascii_lowercase()),
        }
    }
    if words.is_empty() { "Custom visual".into() } else { words }
}
