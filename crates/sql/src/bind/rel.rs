//! The columns of a table, a query or a struct.

use std::ops::Range;
use std::sync::OnceLock;

use lineal_model::{Key, Kind, Name, Open, Place, Platform, Rowset, Str, fold, same_name};
use rustc_hash::FxHashMap;

use super::value::Value;

/// Up to this many columns are searched one by one.
const SEARCHED: usize = 48;

/// A hash of a name that ignores letter case.
pub fn word(name: &str) -> u64 {
    let hash = |text: &str| {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3);
        text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
    };
    if name.is_ascii() { hash(name) } else { hash(&fold(name)) }
}

/// A name that is being looked for.
#[derive(Clone, Copy)]
pub struct Wanted<'n> {
    pub name: &'n Name,
    pub word: u64,
    platform: Platform,
}

impl<'n> Wanted<'n> {
    pub fn new(name: &'n Name, platform: Platform) -> Self {
        Self { name, word: word(&name.text), platform }
    }

    /// Whether a column that has this name but for letter case has it by the platform's rule too.
    pub fn is_exactly(&self, column: &Column) -> bool {
        !(self.name.quoted || column.name.quoted)
            || self.platform.identity(self.name) == self.platform.identity(&column.name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    name: Name,
    word: u64,
    pub value: Value,
    pub place: Option<Place>,
    /// An `INSERT` with no column list passes over it.
    pub automatic: bool,
    /// A star passes over it.
    pub invisible: bool,
}

impl Column {
    pub fn new(name: Name, value: Value, place: impl Into<Option<Place>>) -> Self {
        Self { word: word(&name.text), name, value, place: place.into(), automatic: false, invisible: false }
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn rename(&mut self, name: &Name) {
        (self.word, self.name) = (word(&name.text), name.clone());
    }

    pub fn named(mut self, name: &Name) -> Self {
        self.rename(name);
        self
    }

    /// Its name, or one made from its position if it has none.
    pub fn label(&self, position: usize) -> Str {
        match self.name.text.is_empty() {
            true => compact_str::format_compact!("column{}", position + 1),
            false => self.name.text.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rel {
    columns: Vec<Column>,
    /// The first position of each name, once there are too many to search.
    index: OnceLock<FxHashMap<u64, usize>>,
    /// Tables with no DDL whose columns it has as well.
    pub open: Vec<Open>,
    /// What a name that is nowhere else gives: a field of JSON, or a column of a function that nobody defined.
    pub rest: Option<Value>,
    /// Set when not every column is listed. The missing ones stand somewhere in this range of `columns`.
    pub unlisted: Option<Range<usize>>,
    /// Whether each row is one element of an array, which is then `rest` and goes by the relation's alias.
    pub element: bool,
}

impl PartialEq for Rel {
    fn eq(&self, other: &Self) -> bool {
        (&self.columns, &self.open, &self.rest) == (&other.columns, &other.open, &other.rest)
    }
}

impl FromIterator<Column> for Rel {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self { columns: columns.into_iter().collect(), ..Self::default() }
    }
}

impl From<&Rowset> for Rel {
    fn from(rows: &Rowset) -> Self {
        let column = |column: &lineal_model::RowColumn| {
            let value = Value { data_type: column.data_type.clone(), ..Value::of(&column.sources) };
            Column::new(Name::bare(&column.name), value, column.place)
        };
        let mut rel: Rel = rows.columns.iter().map(column).collect();
        rows.open.iter().for_each(|open| rel.push_open(open.clone()));
        rel
    }
}

impl Rel {
    /// An object whose columns nobody has listed.
    pub fn open(open: Open) -> Self {
        Self { open: vec![open], unlisted: Some(0..0), ..Self::default() }
    }

    /// Columns that nobody has listed, each of which is this value.
    pub fn opaque(value: Value) -> Self {
        Self { rest: Some(value), unlisted: Some(0..0), ..Self::default() }
    }

    /// The columns of the stored object `key`, named and typed like these.
    pub fn stored(&self, key: Key, platform: Platform) -> Self {
        let mut stored = Rel::default();
        for (position, column) in self.columns.iter().enumerate() {
            let name = Name { text: column.label(position), quoted: column.name.quoted };
            let wanted = Wanted::new(&name, platform);
            let member = match stored.find(wanted) {
                Some(twin) if !wanted.is_exactly(&stored.columns[twin]) => {
                    key.child_exact(Kind::Column, &twin_identity(&name.text))
                }
                _ => key.child(Kind::Column, &name.text),
            };
            let mut value = Value { data_type: column.value.data_type.clone(), ..Value::member(member) };
            if column.value.fields.is_some() {
                value.fields = column.value.clone().map(&|sources| sources.clone_from(&value.sources)).fields;
            }
            let Column { automatic, invisible, .. } = *column;
            stored.push(Column { automatic, invisible, ..Column::new(name, value, column.place) });
        }
        if self.unlisted.is_some() || self.rest.is_some() {
            (stored.open, stored.unlisted) = (vec![Open::of(key)], self.unlisted.clone());
        }
        stored
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn columns_mut(&mut self) -> &mut Vec<Column> {
        self.index.take();
        &mut self.columns
    }

    pub fn value_mut(&mut self, position: usize) -> &mut Value {
        &mut self.columns[position].value
    }

    pub fn push(&mut self, column: Column) {
        if let Some(index) = self.index.get_mut() {
            index.entry(column.word).or_insert(self.columns.len());
        }
        self.columns.push(column);
    }

    /// Notes that unlisted columns come next.
    pub fn push_unlisted(&mut self) {
        let here = self.columns.len();
        self.unlisted = Some(self.unlisted.as_ref().map_or(here, |range| range.start)..here);
    }

    pub fn push_open(&mut self, open: Open) {
        self.push_unlisted();
        if !self.open.contains(&open) {
            self.open.push(open);
        }
    }

    pub fn add_rest(&mut self, rest: &Value) {
        self.rest = Some(Value::any_of(self.rest.take().into_iter().chain([rest.clone()])));
    }

    /// The position of a listed column. One whose letter case fits the platform's rule comes first.
    pub fn find(&self, wanted: Wanted) -> Option<usize> {
        let first = match self.columns.len() > SEARCHED {
            true => {
                let positions = || self.columns.iter().enumerate().rev().map(|(at, one)| (one.word, at)).collect();
                *self.index.get_or_init(positions).get(&wanted.word)?
            }
            false => self.columns.iter().position(|column| column.word == wanted.word)?,
        };
        let exact = |column: &Column| column.word == wanted.word && wanted.is_exactly(column);
        let position = first + self.columns[first..].iter().position(exact).unwrap_or(0);
        same_name(&self.columns[position].name.text, &wanted.name.text).then_some(position)
    }

    /// The position of a listed column, whatever its letter case.
    pub fn position(&self, name: &Name) -> Option<usize> {
        self.find(Wanted::new(name, Platform::TSql))
    }

    pub fn update(&mut self, change: impl Fn(Value) -> Value) {
        for value in self.columns.iter_mut().map(|column| &mut column.value).chain(&mut self.rest) {
            *value = change(std::mem::take(value));
        }
    }

    /// Takes in the rows of `other`. Columns of one name, or of none, go by their position.
    pub fn merge_by_name(&mut self, other: &Rel) {
        for (position, column) in other.columns.iter().enumerate() {
            let aligned = self.columns.get(position).filter(|own| own.word == column.word);
            match aligned.map(|_| position).or_else(|| self.position(&column.name)) {
                Some(own) => {
                    self.columns[own].value.merge(&column.value);
                    self.columns[own].value.tidy();
                }
                None => self.push(column.clone()),
            }
        }
        self.merge_unlisted(other, false);
    }

    /// Takes in the fields of another struct of its type, which may call them otherwise or nothing.
    pub fn merge_fields(&mut self, other: &Rel) {
        let is_fixed = self.unlisted.is_none() && other.unlisted.is_none() && self.columns.len() == other.columns.len();
        if !is_fixed
            || other.columns.iter().all(|column| !column.name.text.is_empty() && self.position(&column.name).is_some())
        {
            return self.merge_by_name(other);
        }
        for (own, their) in self.columns.iter_mut().zip(&other.columns) {
            own.value.merge(&their.value);
            own.value.tidy();
        }
    }

    /// Takes in the unlisted columns of `other` as more rows of its own, matched by name.
    pub fn merge_unlisted(&mut self, other: &Rel, guess: bool) {
        if let ([own], [their]) = (&mut self.open[..], &other.open[..]) {
            let fresh: Vec<_> = their.objects.iter().filter(|object| !own.objects.contains(object)).collect();
            own.inferred |= their.inferred || (guess && !fresh.is_empty());
            own.objects.extend(fresh);
        } else {
            other.open.iter().for_each(|open| self.push_open(open.clone()));
        }
        if let Some(rest) = &other.rest {
            self.add_rest(rest);
        }
        if other.unlisted.is_some() && self.unlisted.is_none() {
            self.push_unlisted();
        }
    }

    pub fn tidy(&mut self) {
        self.columns.iter_mut().for_each(|column| column.value.tidy());
    }

    /// See [`Value::size`].
    pub fn size(&self) -> usize {
        let objects = self.open.iter().map(|open| open.objects.len()).sum::<usize>();
        objects + self.columns.iter().map(|column| column.value.size()).sum::<usize>()
    }

    /// Its number of fields, where each level of nesting counts double.
    pub fn weight(&self) -> usize {
        let weight = |value: &Value| 1 + 2 * value.fields.as_ref().map_or(0, |fields| fields.weight());
        self.columns.iter().map(|column| &column.value).chain(&self.rest).map(weight).sum()
    }
}

/// The identity of a column whose name differs only in letter case from that of an earlier one.
pub fn twin_identity(name: &str) -> Str {
    compact_str::format_compact!("\"{name}\"")
}
