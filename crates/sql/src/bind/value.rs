//! What is known of a value, and of what decides the rows.

use std::rc::Rc;
use std::sync::Arc;

use lineal_model::{DataType, Influence, Key, Role, Source, Str};
use smallvec::SmallVec;

use super::rel::Rel;
use super::text::Texts;

pub type Sources = SmallVec<[Source; 2]>;

/// Stands among the sources of whatever depends on who called the routine. It is never written to the graph.
pub const CALLER: Source = Source { key: Key::ROOT, role: Role::Identity, inferred: false };

/// A struct heavier than this is kept as one value, which bounds both its size and its depth.
const MAX_STRUCT_WEIGHT: usize = 8192;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub sources: Sources,
    pub data_type: Option<Str>,
    /// The fields of a struct or record, or of the structs in an array, where each has sources of its own.
    pub fields: Option<Arc<Rel>>,
    pub texts: Texts,
    /// The table column that it is, unchanged. A write through a CTE or a view goes there.
    pub origin: Option<Key>,
}

impl Value {
    pub fn member(key: Key) -> Self {
        Self { sources: smallvec::smallvec![Source::identity(key)], origin: Some(key), ..Self::default() }
    }

    pub fn of(sources: &[Source]) -> Self {
        Self { sources: sources.into(), ..Self::default() }
    }

    /// What a variable or a temporary column holds before it is filled.
    pub fn null(data_type: Option<Str>) -> Self {
        Self { data_type, texts: Texts::Null, ..Self::default() }
    }

    /// A whole row as one value.
    pub fn record(fields: Arc<Rel>) -> Self {
        let mut value = Self::default();
        for field in fields.columns().iter().map(|column| &column.value).chain(&fields.rest) {
            value.add(field, Role::Transformation);
        }
        value.fields = Some(fields).filter(|fields| fields.weight() <= MAX_STRUCT_WEIGHT);
        value.tidied()
    }

    /// Takes on the sources of `other`, one step later. Follow with [`Value::tidy`].
    pub fn add(&mut self, other: &Value, role: Role) {
        self.sources.extend(other.sources.iter().map(|source| source.through(role)));
    }

    /// Leaves each source once, with its greatest role.
    pub fn tidy(&mut self) {
        tidy_sources(&mut self.sources);
    }

    pub fn tidied(mut self) -> Self {
        self.tidy();
        self
    }

    /// The same value after one more step, which keeps its type and its fields.
    pub fn through(self, role: Role) -> Self {
        self.map(&|sources| sources.iter_mut().for_each(|source| *source = source.through(role)))
    }

    pub fn guessed(self) -> Self {
        let origin = self.origin;
        Self { origin, ..self.map(&|sources| sources.iter_mut().for_each(|source| source.inferred = true)) }
    }

    /// The same value, with these sources too in it and in each of its fields.
    pub fn with(self, more: &[Source]) -> Self {
        if more.is_empty() {
            return self;
        }
        self.map(&|sources| {
            sources.extend_from_slice(more);
            tidy_sources(sources);
        })
    }

    /// Changes the sources of the value and of each of its fields.
    pub fn map(mut self, change: &dyn Fn(&mut Sources)) -> Self {
        change(&mut self.sources);
        if let Some(fields) = &mut self.fields {
            Arc::make_mut(fields).update(|value| value.map(change));
        }
        Self { origin: None, ..self }
    }

    /// Becomes a value that is either this or `other`. Follow with [`Value::tidy`].
    pub fn merge(&mut self, other: &Value) {
        match (&mut self.fields, &other.fields) {
            (Some(own), Some(their)) if !Arc::ptr_eq(own, their) => Arc::make_mut(own).merge_fields(their),
            (None, Some(_)) => self.fields = other.clone().with(&self.sources).fields,
            (Some(_), None) => *self = std::mem::take(self).with(&other.sources),
            _ => {}
        }
        self.sources.extend_from_slice(&other.sources);
        self.texts.merge(&other.texts);
        self.origin = self.origin.filter(|_| self.origin == other.origin);
        if self.data_type != other.data_type && is_narrower(self.data_type.as_deref(), other.data_type.as_deref()) {
            self.data_type.clone_from(&other.data_type);
        }
    }

    /// A value that is any one of these.
    pub fn any_of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut values = values.into_iter();
        let mut any = values.next().unwrap_or_default();
        values.for_each(|value| any.merge(&value));
        any.tidied()
    }

    pub fn depends_on_caller(&self) -> bool {
        self.sources.iter().any(|source| source.key == CALLER.key)
    }

    /// The sources that are elements.
    pub fn elements(&self) -> impl Iterator<Item = Source> + '_ {
        self.sources.iter().copied().filter(|source| source.key != CALLER.key)
    }

    /// How many sources it and its fields have. Merging only ever raises it, so it shows when a loop is stable.
    pub fn size(&self) -> usize {
        self.sources.len() + self.fields.as_ref().map_or(0, |fields| fields.size())
    }
}

pub fn tidy_sources(sources: &mut Sources) {
    if sources.len() > 1 {
        sources.sort_unstable_by_key(|source| (source.key, source.inferred, std::cmp::Reverse(source.role)));
        sources.dedup_by_key(|source| source.key);
    }
}

fn is_narrower(own: Option<&str>, their: Option<&str>) -> bool {
    match (own, their) {
        (Some(own), Some(their)) => {
            DataType::parse(their).zip(DataType::parse(own)).is_some_and(|(their, own)| their.overflows(own))
        }
        (own, _) => own.is_none(),
    }
}

/// What some rows were read from, and what decided them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub influences: Vec<Influence>,
    pub reads: Vec<Key>,
}

impl Effects {
    pub fn add(&mut self, other: &Effects) {
        self.influences.extend_from_slice(&other.influences);
        self.reads.extend_from_slice(&other.reads);
    }

    /// Adds effects to tidy ones, which stay shared if they gain nothing.
    pub fn include(own: &mut Rc<Effects>, other: &Effects) {
        let has = |one: &Influence| {
            own.influences
                .binary_search_by_key(&one.key, |own| own.key)
                .is_ok_and(|at| one.inferred || !own.influences[at].inferred)
        };
        if !other.influences.iter().all(has) || !other.reads.iter().all(|read| own.reads.binary_search(read).is_ok()) {
            let own = Rc::make_mut(own);
            own.add(other);
            own.tidy();
        }
    }

    /// Leaves each member once, as the graph does.
    pub fn tidy(&mut self) {
        // It is made of a few sorted runs, which the stable sort merges in linear time.
        self.influences.sort_by(|a, b| {
            a.key.cmp(&b.key).then_with(|| (a.inferred, a.role, a.place).cmp(&(b.inferred, b.role, b.place)))
        });
        self.influences.dedup_by_key(|one| one.key);
        self.reads.sort();
        self.reads.dedup();
    }

    pub fn size(&self) -> usize {
        self.influences.len() + self.reads.len()
    }
}
