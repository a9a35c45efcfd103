//! A Power BI report, whether in the legacy layout or in PBIR.

mod bind;
mod fields;
mod read;

use lineal_model::{Diagnostic, Place, Str};

pub use self::bind::bind;
pub use self::read::read;
use super::dax::Formula;

#[derive(Default)]
pub struct Report {
    /// `None` if the files hold no report, or none that could be read.
    pub place: Option<Place>,
    pub connection: Connection,
    /// The measures that it adds to the model.
    pub measures: Vec<Measure>,
    pub filters: Vec<Reference>,
    pub pages: Vec<Page>,
    /// The id of each bookmark, and of the page that it shows.
    pub bookmarks: Vec<(Str, Str)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What the files say of the report's model.
#[derive(Default)]
pub struct Connection {
    /// Its folder, from the report's.
    pub path: Option<String>,
    pub database: Option<Str>,
    pub cube: Option<Str>,
    pub place: Option<Place>,
}

pub struct Measure {
    pub name: Str,
    pub table: Str,
    pub formula: Formula,
}

#[derive(Default)]
pub struct Page {
    pub id: Str,
    pub name: Str,
    pub place: Place,
    pub filters: Vec<Reference>,
    /// The fields by which other pages drill through to it.
    pub drillthrough: Vec<Reference>,
    pub visuals: Vec<Visual>,
}

#[derive(Default)]
pub struct Visual {
    pub id: Str,
    pub kind: Str,
    pub title: Option<Str>,
    pub place: Place,
    pub fields: Vec<Field>,
    pub filters: Vec<Reference>,
    pub sorting: Vec<Reference>,
    /// What its colours, titles and texts are computed from.
    pub formatting: Vec<Reference>,
    /// The ids of the pages and bookmarks that it leads to.
    pub links: Vec<(Str, Place)>,
}

/// What a visual shows in one of its wells.
pub struct Field {
    pub name: Str,
    /// What the visual's own formulas call it.
    pub alias: Option<Str>,
    pub place: Place,
    pub references: Vec<Reference>,
    /// A visual calculation, which is over the visual's other fields.
    pub formula: Option<Formula>,
}

/// A use of a column, a measure or a hierarchy of the model.
#[derive(Clone)]
pub struct Reference {
    pub table: Str,
    pub name: Str,
    pub kind: Referent,
    /// The name of the function that sums it up, if one does.
    pub aggregate: Option<&'static str>,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub enum Referent {
    Column,
    Measure,
    /// A whole hierarchy, or the level with this name.
    Hierarchy(Option<Str>),
}

impl Report {
    /// Every use of the model outside formulas.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let visuals = self.pages.iter().flat_map(|page| &page.visuals);
        let shown =
            visuals.flat_map(|visual| visual.fields.iter().flat_map(|field| &field.references).chain(&visual.filters));
        self.pages.iter().flat_map(|page| &page.filters).chain(&self.filters).chain(shown)
    }
}
