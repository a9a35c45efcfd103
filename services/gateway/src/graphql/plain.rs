//! A fast way to answer long lists.
//!
//! async-graphql makes a future, a context and a name for every field of every item, which costs more than the
//! traversal that found the items. When a query selects only fields that are already in memory, [`Rows`] reads the
//! selection once and copies those fields. Any other selection is resolved in the ordinary way.

use std::borrow::Cow;

use async_graphql::async_trait::async_trait;
use async_graphql::indexmap::IndexMap;
use async_graphql::parser::types::Field;
use async_graphql::registry::Registry;
use async_graphql::{
    ContextSelectionSet, InputType, Name, OutputType, Positioned, SelectionField, ServerResult, Value,
};

pub type Writer<T> = Box<dyn Fn(&T) -> Value + Send + Sync>;

/// A value that can be written without waiting for anything.
pub trait Plain: Sized + 'static {
    /// Writes what `field` selects of such a value, unless that takes a resolver.
    fn writer(field: SelectionField) -> Option<Writer<Self>>;
}

/// A GraphQL object with some plain fields. [`plain_object`] implements it.
pub trait PlainFields: OutputType + Sized + 'static {
    /// Writes the one field that `field` names.
    fn field(field: SelectionField) -> Option<Writer<Self>>;
}

/// Lists the plain fields of a `SimpleObject`, and after `..` the object that it flattens.
macro_rules! plain_object {
    ($type:ty { $($field:ident),* $(,)? $(..$flattened:ident)? }) => {
        impl $crate::graphql::plain::PlainFields for $type {
            fn field(field: async_graphql::SelectionField) -> Option<$crate::graphql::plain::Writer<Self>> {
                use $crate::graphql::plain;
                $(if plain::is_named(field, stringify!($field)) {
                    return plain::part(plain::Plain::writer(field), |this: &Self| &this.$field);
                })*
                None$(.or(plain::part(plain::PlainFields::field(field), |this: &Self| &this.$flattened)))?
            }
        }

        impl $crate::graphql::plain::Plain for $type {
            fn writer(field: async_graphql::SelectionField) -> Option<$crate::graphql::plain::Writer<Self>> {
                $crate::graphql::plain::object(field)
            }
        }
    };
}

/// Marks scalars and enums as plain.
macro_rules! plain_values {
    ($($type:ty),*) => {
        $(impl $crate::graphql::plain::Plain for $type {
            fn writer(_: async_graphql::SelectionField) -> Option<$crate::graphql::plain::Writer<Self>> {
                Some($crate::graphql::plain::value())
            }
        })*
    };
}

pub(super) use {plain_object, plain_values};

plain_values!(String, async_graphql::ID, bool, u32);

pub fn value<T: InputType + 'static>() -> Writer<T> {
    Box::new(T::to_value)
}

pub fn is_named(field: SelectionField, rust_name: &str) -> bool {
    rust_name.trim_start_matches("r#").replace('_', "").eq_ignore_ascii_case(field.name())
}

pub fn part<T: 'static, P: 'static>(writer: Option<Writer<P>>, part: fn(&T) -> &P) -> Option<Writer<T>> {
    writer.map(|writer| Box::new(move |whole: &T| writer(part(whole))) as Writer<T>)
}

pub fn object<T: PlainFields>(field: SelectionField) -> Option<Writer<T>> {
    let mut writers: IndexMap<Name, Writer<T>> = IndexMap::new();
    for inner in field.selection_set() {
        let writer = match inner.name() {
            "__typename" => Box::new(|_: &T| Value::from(T::type_name().into_owned())),
            _ => T::field(inner)?,
        };
        let repeated = writers.insert(Name::new(inner.alias().unwrap_or(inner.name())), writer).is_some();
        // Two selections of one object would have to be merged.
        if repeated && inner.selection_set().next().is_some() {
            return None;
        }
    }
    Some(Box::new(move |item| Value::Object(writers.iter().map(|(name, write)| (name.clone(), write(item))).collect())))
}

impl Plain for &'static str {
    fn writer(_: SelectionField) -> Option<Writer<Self>> {
        Some(Box::new(|&text| text.into()))
    }
}

impl<T: Plain> Plain for Option<T> {
    fn writer(field: SelectionField) -> Option<Writer<Self>> {
        let write = T::writer(field)?;
        Some(Box::new(move |value| value.as_ref().map_or(Value::Null, &write)))
    }
}

/// A list that may be long.
pub struct Rows<T>(pub Vec<T>);

impl<T> FromIterator<T> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T: Plain> Plain for Rows<T> {
    fn writer(field: SelectionField) -> Option<Writer<Self>> {
        let write = T::writer(field)?;
        Some(Box::new(move |rows| Value::List(rows.0.iter().map(&write).collect())))
    }
}

#[async_trait]
impl<T: Plain + OutputType> OutputType for Rows<T> {
    fn type_name() -> Cow<'static, str> {
        <Vec<T> as OutputType>::type_name()
    }

    fn qualified_type_name() -> String {
        <Vec<T> as OutputType>::qualified_type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        <Vec<T> as OutputType>::create_type_info(registry)
    }

    async fn resolve(&self, ctx: &ContextSelectionSet<'_>, field: &Positioned<Field>) -> ServerResult<Value> {
        let writer = Self::writer(ctx.with_field(field).field());
        match writer {
            Some(write) => Ok(write(self)),
            None => OutputType::resolve(&self.0, ctx, field).await,
        }
    }
}
