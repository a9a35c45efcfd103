//! The format of a description. Its JSON Schema, `schema/lineage.schema.json`, is generated from these types.

use std::collections::BTreeMap;

use lineal_model::{Diagnostic, Document, Kind, Level, Place, Platform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_saphyr::Spanned;
use strum::IntoEnumIterator;

use super::INVALID;

/// A text that knows where it stands.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Text(#[schemars(with = "String")] Spanned<String>);

impl Text {
    pub(super) fn value(&self) -> &str {
        &self.0.value
    }

    pub(super) fn place(&self, document: &Document) -> Place {
        let span = self.0.referenced.span();
        let start = span.byte_offset().unwrap_or(0) as usize;
        document.place(start..start + span.byte_len().unwrap_or(0) as usize)
    }
}

/// Lineage that is stated by hand or by a script.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// Lets an editor find this schema.
    #[serde(default, rename = "$schema")]
    _schema: Option<String>,
    /// The systems, each with what it contains.
    pub(super) elements: Vec<Element>,
}

/// A system, an object, a part or a member. Other elements are named by the end of their dotted path, whichever file defines them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Element {
    /// As people see it.
    pub name: Text,
    /// By default a platform at the top, a dataset inside a system, a column inside a table, view or file, and otherwise a field.
    #[serde(default)]
    #[schemars(schema_with = "kinds")]
    pub kind: Option<Kind>,
    /// Shown with it, and searched.
    pub description: Option<String>,
    /// Its data type, as SQL spells it.
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    /// Other facts to show with it, such as `last trigger` or `extract`. `url` opens it in its own tool.
    #[serde(default)]
    pub details: BTreeMap<String, String>,
    /// What it holds.
    #[serde(default)]
    pub contains: Vec<Element>,

    /// Of a connection: the kind of database.
    #[serde(default)]
    #[schemars(schema_with = "dialects")]
    pub dialect: Option<Platform>,
    /// Of a connection: the server.
    pub server: Option<String>,
    /// Of a connection: the database.
    pub database: Option<String>,
    /// The name of the connection in this file that `sql` or `table` goes through.
    pub connection: Option<Text>,
    /// The query that fills it, or the statements that it runs.
    pub sql: Option<Text>,
    /// The table or view that fills it.
    pub table: Option<Text>,
    /// The path of the data file that fills it.
    pub file: Option<Text>,

    /// What it depends on: members for a member, objects for anything else.
    #[serde(default)]
    pub from: Vec<Text>,
    /// Members that decide its rows.
    #[serde(default)]
    pub filtered_by: Vec<Text>,
    /// Of a job or another process: the objects that feed those which it writes.
    #[serde(default)]
    pub reads: Vec<Text>,
    /// Of a job or another process: the objects that it fills.
    #[serde(default)]
    pub writes: Vec<Text>,
    /// What it starts.
    #[serde(default)]
    pub runs: Vec<Text>,
    /// Where its hyperlinks lead.
    #[serde(default)]
    pub links_to: Vec<Text>,
    /// What is the same data under another name.
    #[serde(default)]
    pub equivalent_to: Vec<Text>,
    /// What means the same.
    #[serde(default)]
    pub synonym_of: Vec<Text>,
    /// What is related to it in some other way.
    #[serde(default)]
    pub associated_with: Vec<Text>,
    /// What is under it in a hierarchy, without being part of it.
    #[serde(default)]
    pub parent_of: Vec<Text>,
}

fn kinds(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Kind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>()})
}

fn dialects(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Platform::iter().map(Platform::name).collect::<Vec<_>>()})
}

impl Element {
    pub fn kind_under(&self, parent: Option<Kind>) -> Kind {
        self.kind.unwrap_or(match parent {
            None => Kind::Platform,
            Some(parent) if parent.level() == Level::System => Kind::Dataset,
            Some(parent) if parent.is_stored() => Kind::Column,
            Some(_) => Kind::Field,
        })
    }

    /// The first of it and what it holds that stands where its kind cannot.
    fn misplaced(&self, parent: Option<Kind>) -> Option<&Element> {
        let kind = self.kind_under(parent);
        let fits = match (parent.map(Kind::level), kind.level()) {
            (None, level) => level == Level::System,
            (Some(Level::System), level) => level <= Level::Object,
            (Some(Level::Member), _) | (_, Level::System) => false,
            _ => true,
        };
        if fits { self.contains.iter().find_map(|inner| inner.misplaced(Some(kind))) } else { Some(self) }
    }
}

impl Description {
    pub(super) fn parse(document: &Document) -> Result<Self, Diagnostic> {
        let description: Self = serde_saphyr::from_str(&document.text).map_err(|error| {
            let at = error.location().and_then(|location| location.span().byte_offset()).unwrap_or(0) as usize;
            INVALID.at(document.place(at..at), format!("The file was not read: {}.", error.without_snippet()))
        })?;
        match description.elements.iter().find_map(|element| element.misplaced(None)) {
            None => Ok(description),
            Some(Element { name, .. }) => {
                let rule = "Systems are at the top, objects inside systems, and parts and members inside objects";
                Err(INVALID.at(
                    name.place(document),
                    format!("The file was not read: {} is of a kind that cannot stand there. {rule}.", name.value()),
                ))
            }
        }
    }
}

/// Whether a text is a description. The error is a sentence for its author.
pub fn check(text: &str) -> Result<(), String> {
    Description::parse(&Document::new("", "", text)).map(drop).map_err(|diagnostic| diagnostic.message)
}
