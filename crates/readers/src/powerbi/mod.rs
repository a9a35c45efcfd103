//! Tabular models and Power BI reports: from a database's column through Power Query and DAX to a visual.

mod cursor;
pub mod dax;
mod files;
mod m;
mod model;
mod package;
mod report;

use std::borrow::Cow;
use std::sync::Arc;

use lineal_model::{Code, Diagnostic, Document, Fragment, Key, Kind, Snippet, Str, fold};
use rustc_hash::FxHashMap;

use self::dax::Names;
use self::files::{Role, Unit};
pub use self::model::is_tabular;
use self::model::{Bound, Model, is_guid};
use self::report::Report;
use crate::cubes::Cube;
use crate::format::{Estate, Format, Reader, Sources, each};
use crate::paths;

const UNRESOLVED: Code = Code::warning("unresolved-model", "Scan the model, or name it under [mappings.models].");

pub const FORMAT: Format = Format {
    name: "Power BI and tabular models",
    extensions: &["bim", "tmdl", "tmsl", "xmla", "asdatabase", "pbir", "json", "pq"],
    recognises: |path, text| files::classify(path, text).is_some(),
    archives: files::PACKAGES,
    unpack: package::unpack,
    load,
};

/// A model or a report, as read from its documents.
struct Loaded<'a, T> {
    root: &'a str,
    document: &'a Document,
    name: Str,
    /// Its name, with where it lies if others have that name too.
    identity: Str,
    content: Arc<T>,
}

struct Project<'a> {
    models: Vec<Loaded<'a, Model>>,
    reports: Vec<Loaded<'a, Report>>,
    diagnostics: Vec<Diagnostic>,
}

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let mut diagnostics = Vec::new();
    let name = |_: &Unit, model: &Model| model.name.clone();
    let mut models = load_units(sources, files::units(&documents, Role::Model), read_model, name, &mut diagnostics);
    let (read, name) = (|unit: &Unit| report::read(&unit.documents), |unit: &Unit, _: &Report| unit.name(None));
    let mut reports = load_units(sources, files::units(&documents, Role::Report), read, name, &mut diagnostics);
    diagnostics.extend(models.iter().flat_map(|model| model.content.diagnostics.clone()));
    diagnostics.extend(reports.iter().flat_map(|report| report.content.diagnostics.clone()));
    models.retain(|model| !(model.content.tables.is_empty() && model.content.queries.is_empty()));
    reports.retain(|report| report.content.place.is_some());
    tell_apart(&mut models);
    tell_apart(&mut reports);
    Box::new(Project { models, reports, diagnostics })
}

fn load_units<'a, T: Send + Sync + 'static>(
    sources: &Sources<'a>,
    units: Vec<Unit<'a>>,
    read: impl Fn(&Unit) -> T + Sync,
    name: impl Fn(&Unit, &T) -> Str + Sync,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Loaded<'a, T>> {
    let (loaded, failures) = each(
        &units,
        |unit| unit.documents[0],
        |unit, _| {
            let state: Vec<_> = unit.documents.iter().map(|document| (document.id, document.digest)).collect();
            let is_main = |document: &&&Document| ["model.tmdl", package::MODEL].contains(&document.file_name());
            let document = *unit.documents.iter().find(is_main).unwrap_or(&unit.documents[0]);
            let content = sources.cache.get(document, state, || read(unit));
            let name = name(unit, &content);
            Loaded { root: unit.root, document, identity: fold(&name), name, content }
        },
    );
    diagnostics.extend(failures.iter().flat_map(Fragment::diagnostics).cloned());
    loaded.into_iter().flatten().collect()
}

fn read_model(unit: &Unit) -> Model {
    let (tmdl, others): (Vec<&Document>, Vec<&Document>) =
        unit.documents.iter().partition(|one| one.has_extension("tmdl"));
    let (mashup, others): (Vec<&Document>, Vec<&Document>) = others.iter().partition(|one| one.has_extension("pq"));
    let mut model = match others.first().filter(|_| tmdl.is_empty()) {
        Some(document) if document.text.trim_start().starts_with('<') => model::from_assl(document),
        Some(document) => model::from_tmsl(document),
        None => model::from_tmdl(&tmdl),
    };
    mashup.iter().for_each(|section| model.add_mashup(&Snippet::of(section)));
    model.name = unit.name(model.aliases.first().map(Str::as_str));
    model
}

/// Copies of one file are common, and each is a model or report of its own.
fn tell_apart<T>(all: &mut [Loaded<T>]) {
    let mut counts: FxHashMap<Str, usize> = FxHashMap::default();
    all.iter().for_each(|one| *counts.entry(one.identity.clone()).or_default() += 1);
    let mut seen = rustc_hash::FxHashSet::default();
    for one in all.iter_mut().filter(|one| counts[&one.identity] > 1) {
        one.identity = fold(&format!("{}@{}", one.name, one.root));
        if !seen.insert(one.identity.clone()) {
            one.identity = fold(&format!("{}@{}/{}", one.name, one.document.scan, one.root));
        }
    }
}

impl Reader for Project<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let first = estate.cubes.0.len();
        estate.cubes.0.extend(self.models.iter().map(|model| model.bound().cube()));
        let estate = &*estate;
        let models: Vec<_> = self.models.iter().zip(&estate.cubes.0[first..]).collect();
        let (_, mut fragments) =
            each(&models, |(model, _)| model.document, |(model, cube), out| model.bound().bind(cube, estate, out));
        fragments
            .extend(each(&self.reports, |report| report.document, |report, out| report.bind(&models, estate, out)).1);
        let mut out = Fragment::default();
        self.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
        fragments.push(out);
        fragments
    }
}

impl Loaded<'_, Model> {
    fn bound(&self) -> Bound<'_> {
        Bound { model: &self.content, document: self.document, identity: &self.identity }
    }
}

impl Loaded<'_, Report> {
    fn bind(&self, models: &[(&Loaded<Model>, &Cube)], estate: &Estate, out: &mut Fragment) {
        let platform = out.define(Key::ROOT, Kind::Platform, "Power BI").key;
        let key = out.define_as(platform, Kind::Report, &self.name, &self.identity).at(self.content.place).key;
        let (model, guessed) = self.model(models, estate, key, out);
        let own = models.iter().find(|(_, cube)| std::ptr::eq(*cube, &*model));
        let functions = own.map_or(&[][..], |(own, _)| &own.content.functions);
        report::bind(&self.content, key, Names { guessed, functions, ..Names::of(&model) }, out);
    }

    /// The model that the report reads, and whether that is a guess.
    fn model<'c>(
        &self,
        models: &[(&Loaded<Model>, &'c Cube)],
        estate: &'c Estate,
        key: Key,
        out: &mut Fragment,
    ) -> (Cow<'c, Cube>, bool) {
        let connection = &self.content.connection;
        let root = fold(&paths::join(self.root, connection.path.as_deref().unwrap_or_default()));
        let is_own = |model: &Loaded<Model>| {
            model.document.scan == self.document.scan && fold(model.root) == root && !model.content.tables.is_empty()
        };
        if let Some((_, cube)) = models.iter().find(|(model, _)| is_own(model)) {
            return (Cow::Borrowed(cube), false);
        }
        let by_path = connection.path.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()?.rsplit_once('.'));
        let database = connection.database.as_deref().or(by_path.map(|(name, _)| name));
        let fields: Vec<(&str, &str)> =
            self.content.references().map(|field| (field.table.as_str(), field.name.as_str())).collect();
        if let Some((cube, guessed)) =
            estate.cubes.serving(database, connection.cube.as_deref(), &fields, estate.mappings)
        {
            return (Cow::Borrowed(cube), guessed);
        } else if fields.is_empty() && self.content.measures.is_empty() {
            return (Cow::Owned(Cube::new(Vec::new(), Vec::new())), false);
        }
        let deployed = database.unwrap_or(&self.name);
        let message =
            format!("The model of the report {} was not found, so its fields are shown as external.", self.name);
        let help = format!(
            "Scan the model. If it has another name in the files, add this under [mappings.models] in lineal.toml: {deployed:?} = \"MODEL\""
        );
        out.report(
            UNRESOLVED
                .at(connection.place.or(self.content.place).unwrap_or_default(), message)
                .with_help(help)
                .about(key),
        );
        let name = Some(estate.mappings.model(deployed)).filter(|name| !is_guid(name)).unwrap_or(&self.name);
        (Cow::Owned(Cube::unknown(Some(name), connection.cube.as_deref().unwrap_or("Model"), out)), false)
    }
}
