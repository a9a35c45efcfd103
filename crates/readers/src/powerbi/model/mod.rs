//! A tabular model, whichever way it was stored.

mod assl;
mod bind;
mod read;
mod tmdl;
mod tmsl;

use lineal_model::{Diagnostic, Place, Snippet, Str, same_name};

pub use self::assl::{is_tabular, read as from_assl};
pub use self::bind::Bound;
pub use self::tmdl::read as from_tmdl;
pub use self::tmsl::read as from_tmsl;
use super::dax::Formula;
use super::m::{self, Program};

#[derive(Default)]
pub struct Model {
    pub name: Str,
    /// What the files call the database, if that is not its name.
    pub aliases: Vec<Str>,
    pub description: String,
    pub sources: Vec<DataSource>,
    /// Parameters, functions and queries that load no table.
    pub queries: Vec<Query>,
    pub tables: Vec<Table>,
    pub relationships: Vec<Relationship>,
    pub permissions: Vec<Permission>,
    pub functions: Vec<(Str, Formula)>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct DataSource {
    pub name: Str,
    pub place: Place,
    pub address: Address,
}

pub enum Address {
    Provider { text: String, provider: Str },
    Structured { protocol: Str, server: Option<Str>, database: Option<Str>, path: Option<Str> },
}

pub struct Query {
    pub name: Str,
    pub place: Place,
    pub description: String,
    pub program: Program,
}

/// What people see of an object.
#[derive(Default)]
pub struct Label {
    pub name: Str,
    pub place: Place,
    pub description: String,
    pub folder: Str,
    pub is_hidden: bool,
}

#[derive(Default)]
pub struct Table {
    pub name: Str,
    pub label: Label,
    pub columns: Vec<Column>,
    pub measures: Vec<Measure>,
    /// The items of a calculation group.
    pub items: Vec<Measure>,
    /// Each with the names of its levels and of their columns.
    pub hierarchies: Vec<(Label, Vec<(Str, Str)>)>,
    pub partitions: Vec<Partition>,
}

pub struct Column {
    pub label: Label,
    pub data_type: Option<Str>,
    pub filling: Filling,
    pub sort_by: Option<Str>,
    /// The columns that come with it whenever it is used, as with a field parameter.
    pub grouped_by: Vec<Str>,
}

pub enum Filling {
    /// The column of this name in each partition's rows.
    Source(Str),
    Formula(Formula),
}

pub struct Measure {
    pub label: Label,
    pub formula: Option<Formula>,
    /// Formulas for its format and its detail rows.
    pub dressing: Vec<Formula>,
    /// The goal, status and trend of its KPI.
    pub kpi: Vec<Formula>,
}

pub enum Partition {
    M(Program),
    Sql { code: Snippet, source: Str },
    Dax(Formula),
    Entity { schema: Option<Str>, name: Str, source: Str, place: Place },
}

/// Each end is a table and a column. The `to` end filters the `from` end.
pub struct Relationship {
    pub from: (Str, Str),
    pub to: (Str, Str),
    pub is_mutual: bool,
    pub place: Place,
}

/// A role's filter on the rows of a table.
pub struct Permission {
    pub role: Str,
    pub table: Str,
    pub filter: Formula,
}

impl Model {
    pub fn place_of_source(&self, name: &str) -> Option<Place> {
        self.sources.iter().find(|source| source.name == name).map(|source| source.place)
    }

    /// Takes in the queries of an older Power BI file, where a partition's `SELECT * FROM [name]` stands for one.
    pub fn add_mashup(&mut self, section: &Snippet) {
        let mut queries = m::section(section);
        for table in &mut self.tables {
            for partition in &mut table.partitions {
                let Partition::Sql { code, .. } = partition else { continue };
                let named = code.text().trim().strip_prefix("SELECT * FROM [").and_then(|rest| rest.strip_suffix(']'));
                // In DirectQuery the partition holds the SQL that the table's own query was folded into.
                let named = named.map(|name| name.replace("]]", "]"));
                let name =
                    named.filter(|name| queries.iter().any(|(own, _)| own == name)).unwrap_or(table.name.to_string());
                let Some(at) = queries.iter().position(|(own, _)| *own == name) else { continue };
                let reference = || Snippet::computed(format!("#\"{}\"", name.replace('"', "\"\"")), code.whole());
                let code = if table.name == name { queries.remove(at).1 } else { reference() };
                *partition = Partition::M(Program::parse(code, &mut self.diagnostics));
            }
        }
        for (name, code) in queries {
            let is_loaded =
                |table: &Table| table.name == name && table.partitions.iter().any(|one| one.program().is_some());
            if !self.queries.iter().any(|own| own.name == name) && !self.tables.iter().any(is_loaded) {
                let (place, program) = (code.whole(), Program::parse(code, &mut self.diagnostics));
                self.queries.push(Query { name, place, description: String::new(), program });
            }
        }
    }
}

impl Table {
    /// Whether it is one of the hidden calendars that Power BI makes for each date column.
    pub fn is_automatic(&self) -> bool {
        let rest = self.name.strip_prefix("LocalDateTable_").or(self.name.strip_prefix("DateTableTemplate_"));
        rest.is_some_and(is_guid)
    }

    /// The column that is filled from this column of the partitions.
    pub fn column_from(&self, source: &str) -> Option<&Label> {
        let is_it = |column: &&Column| matches!(&column.filling, Filling::Source(own) if same_name(own, source));
        self.columns.iter().find(is_it).map(|column| &column.label)
    }
}

impl Partition {
    pub fn program(&self) -> Option<&Program> {
        if let Partition::M(program) = self { Some(program) } else { None }
    }

    pub fn code(&self) -> Option<&Snippet> {
        match self {
            Partition::M(Program { code, .. }) | Partition::Dax(Formula { code, .. }) | Partition::Sql { code, .. } => {
                Some(code)
            }
            Partition::Entity { .. } => None,
        }
    }

    pub fn place(&self) -> Place {
        match self {
            Partition::Entity { place, .. } => *place,
            _ => self.code().map(Snippet::whole).unwrap_or_default(),
        }
    }
}

/// Whether a name is one that a service made up, and so says nothing to people.
pub fn is_guid(name: &str) -> bool {
    name.len() == 36 && name.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
