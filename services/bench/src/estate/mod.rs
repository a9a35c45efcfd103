//! Seeded estates of tables that load from each other, with the right answer to each question about them.

mod answers;
mod forms;
mod shapes;

use fastrand::Rng;

pub use self::answers::Readers;
pub use self::shapes::Shape;

/// The dotted name of every table starts with this and `dbo`.
pub const DATABASE: &str = "dw";
/// The namespace of every dataset in the events.
pub const NAMESPACE: &str = "mssql://warehouse:1433";

/// A column, by its table's position and its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    pub table: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// The columns of its table's parents whose sum it is.
    pub sources: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    /// The tables that it loads from. If there are several, they are joined on their first columns.
    pub parents: Vec<usize>,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Estate {
    pub tables: Vec<Table>,
}

impl Estate {
    /// About this many columns. The same arguments always give the same estate.
    pub fn generate(shape: Shape, columns: usize, seed: u64) -> Estate {
        Estate { tables: shape.tables(columns, &mut Rng::with_seed(seed)) }
    }

    pub fn column(&self, field: Field) -> &Column {
        &self.tables[field.table].columns[field.column]
    }

    pub fn fields_of(&self, table: usize) -> impl Iterator<Item = Field> + use<> {
        (0..self.tables[table].columns.len()).map(move |column| Field { table, column })
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        (0..self.tables.len()).flat_map(|table| self.fields_of(table))
    }

    /// The tables that have a load.
    pub fn loaded(&self) -> impl Iterator<Item = usize> {
        (0..self.tables.len()).filter(|&table| !self.tables[table].parents.is_empty())
    }

    pub fn table_path(&self, table: usize) -> String {
        format!("{DATABASE}.dbo.{}", self.tables[table].name)
    }

    pub fn path(&self, field: Field) -> String {
        format!("{}.{}", self.table_path(field.table), self.column(field).name)
    }

    /// Gives one column of a loaded table other sources, and returns it. No table or column comes or goes.
    pub fn edit(&mut self, rng: &mut Rng) -> Field {
        let table = rng.choice(self.loaded().collect::<Vec<_>>()).expect("every shape has a load");
        let field = Field { table, column: rng.usize(1..self.tables[table].columns.len()) };
        let unused = |source: &Field| !self.column(field).sources.contains(source);
        let offered: Vec<Field> = self.fields_of(self.tables[table].parents[0]).filter(unused).collect();
        self.tables[table].columns[field.column].sources = rng.choice(offered).into_iter().collect();
        field
    }
}
