//! The fields that annotations have, and the types of business links.

use lineal_model::{Kind, same_name};
use serde::Deserialize;
use serde_json::json;

use super::Dictionary;
use crate::{Error, Result};

pub(super) const FIELD: &str = "field";
pub(super) const LINK_TYPE: &str = "link_type";
const BUILT_IN_FIELDS: [&str; 2] = ["Name", "Description"];
const BUILT_IN_LINK_TYPE: &str = "Related to";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    /// The kinds of element that have it; all if there are none.
    pub kinds: Vec<Kind>,
    pub built_in: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkType {
    pub name: String,
    /// How the link reads from its other end.
    pub inverse: Option<String>,
    pub built_in: bool,
}

/// The built-in ones first, then the others in the order in which they were made.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    pub fields: Vec<Field>,
    pub link_types: Vec<LinkType>,
}

#[derive(Deserialize)]
struct Entry {
    sort: String,
    name: String,
    #[serde(default)]
    kinds: Vec<String>,
    inverse: Option<String>,
}

fn unknown<'a>(sort: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::Missing(format!("There is no {sort} {name:?}. There are: {}.", known.collect::<Vec<_>>().join(", ")))
}

impl Vocabulary {
    pub fn field(&self, name: &str) -> Result<&Field> {
        let found = self.fields.iter().find(|field| same_name(&field.name, name.trim()));
        found.ok_or_else(|| unknown("field", name, self.fields.iter().map(|field| field.name.as_str())))
    }

    pub fn link_type(&self, name: &str) -> Result<&LinkType> {
        let found = self.link_types.iter().find(|link_type| same_name(&link_type.name, name.trim()));
        found.ok_or_else(|| unknown("link type", name, self.link_types.iter().map(|link_type| link_type.name.as_str())))
    }

    /// Adds a field, or sets the kinds of the one that has this name, whose spelling stays.
    pub(super) fn put_field(&mut self, name: &str, kinds: Vec<Kind>) -> &Field {
        let at = self.fields.iter().position(|field| same_name(&field.name, name)).unwrap_or_else(|| {
            self.fields.push(Field { name: name.into(), ..Field::default() });
            self.fields.len() - 1
        });
        self.fields[at].kinds = kinds;
        &self.fields[at]
    }

    pub(super) fn put_link_type(&mut self, name: &str, inverse: Option<String>) -> &LinkType {
        let at = self.link_types.iter().position(|own| same_name(&own.name, name)).unwrap_or_else(|| {
            self.link_types.push(LinkType { name: name.into(), ..LinkType::default() });
            self.link_types.len() - 1
        });
        self.link_types[at].inverse = inverse;
        &self.link_types[at]
    }
}

impl Dictionary {
    pub async fn vocabulary(&self) -> Result<Vocabulary> {
        let mut vocabulary = Vocabulary {
            fields: BUILT_IN_FIELDS.map(|name| Field { name: name.into(), kinds: Vec::new(), built_in: true }).into(),
            link_types: vec![LinkType { name: BUILT_IN_LINK_TYPE.into(), inverse: None, built_in: true }],
        };
        for Entry { sort, name, kinds, inverse } in self.read(cypher!("dictionary/vocabulary"), json!({})).await? {
            if sort == FIELD {
                vocabulary.put_field(&name, kinds.iter().filter_map(|kind| kind.parse().ok()).collect());
            } else {
                vocabulary.put_link_type(&name, inverse);
            }
        }
        Ok(vocabulary)
    }

    /// A field that holds values is deleted, with them, only if `force` says so.
    pub async fn delete_field(&self, name: &str, force: bool, by: &str) -> Result<()> {
        let Field { name, built_in, .. } = self.vocabulary().await?.field(name)?.clone();
        refuse_built_in(&name, built_in)?;
        let (property, words) = (format!("field:{name}"), format!("words:{name}"));
        let parameters = json!({
            "key": self.key(FIELD, &name), "cleared": {&property: null, words: null}, "property": property,
            "force": force, "by": by,
        });
        refuse_in_use(&name, self.remove(cypher!("dictionary/field-delete"), parameters).await?, force)
    }

    /// A type that links have is deleted, with them, only if `force` says so.
    pub async fn delete_link_type(&self, name: &str, force: bool) -> Result<()> {
        let LinkType { name, built_in, .. } = self.vocabulary().await?.link_type(name)?.clone();
        refuse_built_in(&name, built_in)?;
        let parameters = json!({"key": self.key(LINK_TYPE, &name), "force": force});
        refuse_in_use(&name, self.remove(cypher!("dictionary/link-type-delete"), parameters).await?, force)
    }
}

fn refuse_built_in(name: &str, built_in: bool) -> Result<()> {
    if built_in { Err(Error::Invalid(format!("{name:?} is built in, and cannot be deleted."))) } else { Ok(()) }
}

fn refuse_in_use(name: &str, used: Option<u64>, force: bool) -> Result<()> {
    match used {
        Some(used @ 1..) if !force => {
            Err(Error::Invalid(format!("{name:?} is in use ({used}). Use `force` to delete it with what was written.")))
        }
        _ => Ok(()),
    }
}
