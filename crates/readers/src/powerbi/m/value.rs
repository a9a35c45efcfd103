//! What an M expression stands for when no data is read: the shape of its value, and where each piece comes from.

use std::mem::{replace, take};
use std::rc::Rc;

use lineal_model::{Connection, Influence, Key, Kind, Place, Role, Rowset, Snippet, Source, Str, same_name};

use super::navigate::Navigator;
use super::parse::Expr;
use crate::powerbi::cursor::with_stack;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Scalar(Rc<Scalar>),
    /// A column of something whose columns are not listed. It counts as seen only once its value is used, since it
    /// may yet turn out to be a link to a related table.
    Unlisted(Rc<Origin>, Str),
    /// A column of another query, which likewise becomes an element when it is used.
    Staged(Key, Rc<Column<'a>>),
    List(Rc<[Value<'a>]>),
    /// A list of unknown length, whose items are all like this one.
    Many(Rc<Value<'a>>),
    Table(Rc<Table<'a>>),
    /// A record, which may be any row of a table.
    Record(Rc<Table<'a>>),
    Navigator(Rc<Navigator>),
    /// Parameters, body, and the scope that it was made in.
    Function(&'a [Str], &'a Expr, usize),
    /// A function or a constant of the library, or of a connector.
    Builtin(&'a str),
}

/// Functions that call each other can wrap a value a hundred thousand times, which is too deep to drop on one stack.
impl Drop for Value<'_> {
    fn drop(&mut self) {
        fn release<T: ?Sized, U>(shared: &mut Rc<T>, inside: impl FnOnce(&mut T) -> U) {
            if let Some(last) = Rc::get_mut(shared) {
                with_stack(|| drop(inside(last)));
            }
        }
        match self {
            Value::List(items) => release(items, |items| items.fill(Value::Null)),
            Value::Many(item) => release(item, take),
            Value::Staged(_, column) => release(column, take),
            Value::Table(table) | Value::Record(table) => release(table, take),
            _ => {}
        }
    }
}

#[derive(Clone, Default)]
pub struct Scalar {
    pub constant: Option<Constant>,
    pub data: Data,
}

#[derive(Clone)]
pub enum Constant {
    /// It has [`GAP`] in place of each piece that is known only at run time.
    Text(Snippet),
    Number(f64),
    Logical(bool),
}

/// The name that the SQL binder takes for a missing piece of a statement.
pub const GAP: &str = "lineal_gap_0_";

/// All that a value depends on.
#[derive(Clone, Default)]
pub struct Data {
    pub sources: Vec<Source>,
    pub influences: Vec<Influence>,
    pub reads: Vec<Key>,
}

fn unite<T: Ord + Copy>(own: &mut Vec<T>, more: &[T]) {
    if !more.is_empty() {
        own.extend(more);
        own.sort_unstable();
        own.dedup();
    }
}

impl Data {
    pub fn of(source: Source) -> Self {
        Self { sources: vec![source], ..Self::default() }
    }

    pub fn add(&mut self, other: &Data) {
        unite(&mut self.sources, &other.sources);
        self.inherit(other);
    }

    /// Takes on what `other` read and what decided its rows, but not its values.
    pub fn inherit(&mut self, other: &Data) {
        unite(&mut self.influences, &other.influences);
        unite(&mut self.reads, &other.reads);
    }

    /// Records that the values of `other` decide the rows.
    pub fn decided_by(&mut self, other: &Data, role: Role, place: Place) {
        let influence = |one: &Source| Influence { key: one.key, role, inferred: one.inferred, place: Some(place) };
        unite(&mut self.influences, &other.sources.iter().map(influence).collect::<Vec<_>>());
        self.inherit(other);
    }

    pub fn through(mut self, role: Role) -> Self {
        self.sources.iter_mut().for_each(|source| *source = source.through(role));
        self
    }

    pub fn guessed(mut self) -> Self {
        self.sources.iter_mut().for_each(|source| source.inferred = true);
        self
    }

    pub fn rows(&self) -> Rowset {
        Rowset { influences: self.influences.clone(), reads: self.reads.clone(), ..Rowset::default() }
    }
}

impl From<Data> for Value<'_> {
    fn from(data: Data) -> Self {
        Value::Scalar(Rc::new(Scalar { constant: None, data }))
    }
}

impl<'a> From<Table<'a>> for Value<'a> {
    fn from(table: Table<'a>) -> Self {
        Value::Table(Rc::new(table))
    }
}

impl<'a> Value<'a> {
    pub fn unknown() -> Self {
        Data::default().into()
    }

    pub fn known(constant: Constant, data: Data) -> Self {
        Value::Scalar(Rc::new(Scalar { constant: Some(constant), data }))
    }

    pub fn many(self) -> Self {
        Value::Many(Rc::new(self))
    }

    pub fn constant(&self) -> Option<&Constant> {
        match self {
            Value::Scalar(scalar) => scalar.constant.as_ref(),
            _ => None,
        }
    }

    /// Its text, gaps and all.
    pub fn code(&self) -> Option<&Snippet> {
        match self.constant()? {
            Constant::Text(code) => Some(code),
            _ => None,
        }
    }

    /// Its text, if all of it is known.
    pub fn text(&self) -> Option<&str> {
        self.code().map(Snippet::text).filter(|text| !text.contains(GAP))
    }

    pub fn truth(&self) -> Option<bool> {
        match self.constant()? {
            Constant::Logical(truth) => Some(*truth),
            _ => None,
        }
    }

    /// The items of a list. M lets one item stand for a list of it.
    pub fn items(&self) -> &[Value<'a>] {
        match self {
            Value::List(items) => items,
            Value::Null => &[],
            other => std::slice::from_ref(other),
        }
    }

    /// A list of lists, where one inner list may stand alone, as in `{"old", "new"}`.
    pub fn lists(&self) -> &[Value<'a>] {
        match self.items() {
            items @ ([] | [Value::List(_), ..]) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The names that it lists, if all are known.
    pub fn names(&self) -> Option<Vec<&Snippet>> {
        self.items().iter().map(|item| item.text().and(item.code())).collect()
    }

    /// A listed field of a record.
    pub fn option(&self, name: &str) -> Option<&Value<'a>> {
        let Value::Record(fields) = self else { return None };
        fields.position(name).map(|at| &fields.columns[at].value)
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Value::Function(..))
    }

    /// What it is behind the queries that handed it on.
    pub fn unstaged(&self) -> &Value<'a> {
        let mut value = self;
        while let Value::Staged(_, column) = value {
            value = &column.value;
        }
        value
    }
}

#[derive(Clone, Default)]
pub struct Column<'a> {
    pub name: Str,
    pub value: Value<'a>,
    /// The step that last named or computed it.
    pub place: Option<Place>,
}

impl<'a> Column<'a> {
    pub fn new(name: &str, value: Value<'a>, place: Place) -> Self {
        Self { name: name.into(), value, place: Some(place) }
    }
}

/// A table, view or file that has columns which are not listed.
#[derive(Clone)]
pub struct Origin {
    pub object: Key,
    pub kind: Kind,
    pub inferred: bool,
    /// For a database table, where its related tables are.
    pub database: Option<Connection>,
    /// For a record inside a document, the names that lead to it, each with a dot.
    pub prefix: Str,
}

impl Origin {
    pub fn of(object: Key) -> Self {
        Self { object, kind: Kind::Column, inferred: false, database: None, prefix: Str::default() }
    }
}

/// What the columns are that a table does not list.
#[derive(Clone)]
pub enum Rest<'a> {
    Of(Rc<Origin>),
    /// Those of another query.
    Query(Key, Rc<Table<'a>>),
    /// All have this value, as the columns that a pivot makes do.
    Any(Value<'a>),
    /// The cells of an MDX query, by their unique names.
    Cells(Rc<crate::mdx::Query<'a>>),
}

#[derive(Clone)]
pub struct Branch<'a> {
    pub rest: Rest<'a>,
    /// Names that were dropped or renamed away.
    pub except: Vec<Str>,
}

/// A query that only passes another on holds it, and so on down a chain of any length.
impl Drop for Branch<'_> {
    fn drop(&mut self) {
        with_stack(|| drop(replace(&mut self.rest, Rest::Any(Value::Null))));
    }
}

#[derive(Clone, Default)]
pub struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    /// The sides of joins, each with the branches that were appended to make it.
    pub open: Vec<Vec<Branch<'a>>>,
    /// What it read and what decides its rows.
    pub rows: Data,
    /// Where to look for the tables that its foreign keys lead to.
    pub database: Option<Connection>,
    /// The cube that more columns can be added from.
    pub cube: Option<Rc<Navigator>>,
    /// Whether its columns were renamed by a rule that could not be followed.
    pub is_renamed: bool,
    /// Whether it comes from a file, whose first row may hold the names.
    pub is_file: bool,
}

impl<'a> Table<'a> {
    pub fn with_rest(rest: Rest<'a>, rows: Data) -> Self {
        Self { open: vec![vec![Branch { rest, except: Vec::new() }]], rows, ..Self::default() }
    }

    /// A table of which only the table-level lineage is known.
    pub fn opaque(rows: Data) -> Self {
        Self::with_rest(Rest::Any(Value::unknown()), Data { sources: Vec::new(), ..rows })
    }

    /// All of an object whose columns are unknown.
    pub fn of(origin: Origin) -> Self {
        let rows = Data { reads: vec![origin.object], ..Data::default() };
        Self::with_rest(Rest::Of(Rc::new(origin)), rows)
    }

    pub fn from_rows(rows: Rowset, database: Option<Connection>) -> Self {
        let column = |column: lineal_model::RowColumn| Column {
            name: column.name,
            value: Data { sources: column.sources, ..Data::default() }.into(),
            place: column.place,
        };
        let side = |open: lineal_model::Open| {
            let origin = |&(object, kind): &(Key, Kind)| Origin {
                kind,
                inferred: open.inferred,
                database: database.clone(),
                ..Origin::of(object)
            };
            let branch = |origin| Branch { rest: Rest::Of(Rc::new(origin)), except: open.except.clone() };
            open.objects.iter().map(origin).map(branch).collect()
        };
        Self {
            columns: rows.columns.into_iter().map(column).collect(),
            open: rows.open.into_iter().map(side).collect(),
            rows: Data { sources: Vec::new(), influences: rows.influences, reads: rows.reads },
            database,
            ..Self::default()
        }
    }

    /// The same rows with only these columns.
    pub fn only(&self, columns: Vec<Column<'a>>) -> Self {
        Self { columns, rows: self.rows.clone(), is_file: self.is_file, ..Self::default() }
    }

    /// M tells letter case apart, but a database's own spelling often differs from its DDL's.
    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column.name == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(&column.name, name)))
    }

    /// Replaces the column of that name, or adds it.
    pub fn put(&mut self, column: Column<'a>) {
        match self.columns.iter_mut().find(|own| own.name == column.name) {
            Some(own) => *own = column,
            None => self.columns.push(column),
        }
    }

    /// Puts these columns where the one with this name is.
    pub fn replace(&mut self, name: &str, columns: Vec<Column<'a>>) {
        match self.position(name) {
            Some(at) => _ = self.columns.splice(at..=at, columns),
            None => self.columns.extend(columns),
        }
        self.open.iter_mut().flatten().for_each(|branch| branch.except.push(name.into()));
    }
}
