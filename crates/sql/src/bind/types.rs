//! Reads the fields out of a type such as `ARRAY<STRUCT<a INT, b STRING>>` or `STRUCT(a INT)[]`.

use std::sync::Arc;

use lineal_model::{Name, Role};

use super::rel::{Column, Rel};
use super::value::Value;

/// What is inside `NAME<…>` or `NAME(…)`.
fn inside<'t>(spelling: &'t str, name: &str) -> Option<&'t str> {
    let (start, rest) = spelling.trim().split_at_checked(name.len())?;
    let rest = rest.trim_start().strip_prefix(['<', '('])?.strip_suffix(['>', ')'])?;
    start.eq_ignore_ascii_case(name).then_some(rest)
}

fn element_type(spelling: &str) -> Option<&str> {
    spelling.trim_end().strip_suffix("[]").or_else(|| inside(spelling, "array"))
}

fn field_types(spelling: &str) -> Option<impl Iterator<Item = (&str, &str)>> {
    let spelling = element_type(spelling).unwrap_or(spelling);
    let list = ["struct", "row", "object"].iter().find_map(|name| inside(spelling, name))?;
    let mut depth = 0;
    let fields = list.split(move |character| {
        depth += i32::from(matches!(character, '<' | '(')) - i32::from(matches!(character, '>' | ')'));
        character == ',' && depth == 0
    });
    Some(fields.filter_map(|field| {
        let (name, data_type) =
            field.trim().split_once(|character: char| character == ':' || character.is_whitespace())?;
        Some((name.trim_matches(['`', '"']), data_type.trim_start_matches([':', ' '])))
    }))
}

impl Value {
    /// A piece of this value, whose sources are those of the whole.
    pub fn part(&self, data_type: Option<&str>) -> Value {
        Value { data_type: data_type.map(Into::into), ..Value::of(&self.sources) }.through(Role::Transformation)
    }

    /// Its fields, as they were built or as its type declares them.
    pub fn opened(&self) -> Option<Arc<Rel>> {
        self.fields.clone().or_else(|| {
            let field = |(name, data_type)| Column::new(Name::bare(name), self.part(Some(data_type)), None);
            Some(Arc::new(field_types(self.data_type.as_deref()?)?.map(field).collect()))
        })
    }

    /// One element of this array.
    pub fn element(self) -> Value {
        let data_type = self.data_type.as_deref().and_then(element_type).map(Into::into);
        Value { data_type, ..self.through(Role::Transformation) }
    }

    /// This value as the type that it is cast or assigned to, whose field names replace its own unless they are the same.
    pub fn typed(mut self, data_type: Option<&str>) -> Value {
        let Some(data_type) = data_type else { return self };
        if let Some(fields) = &mut self.fields
            && let Some(declared) = field_types(data_type)
        {
            let names: Vec<Name> = declared.map(|(name, _)| Name::bare(name)).collect();
            let is_by_name =
                names.len() != fields.columns().len() || names.iter().all(|name| fields.position(name).is_some());
            for (column, name) in Arc::make_mut(fields).columns_mut().iter_mut().zip(&names) {
                if !is_by_name || column.name().text.is_empty() {
                    *column = column.clone().named(name);
                }
            }
        }
        Value { data_type: Some(data_type.into()), ..self }
    }

    pub fn is_untyped(&self) -> bool {
        self.data_type.is_none() && self.fields.is_none()
    }

    /// An array of such values.
    pub fn collected(self) -> Value {
        Value { data_type: Some(self.data_type.map_or("array".into(), |element| element + "[]")), ..self }
    }

    pub fn is_array(&self) -> bool {
        self.data_type.as_deref().is_some_and(|spelling| spelling == "array" || element_type(spelling).is_some())
    }

    pub fn is_map(&self) -> bool {
        self.data_type.as_deref().is_some_and(|spelling| inside(spelling, "map").is_some())
    }
}
