//! A database object. Its document is the SQL that makes it, so that evidence shows and secrets are masked as in any
//! script, and a last line of JSON with what SQL does not say.

use std::borrow::Cow;
use std::sync::Arc;

use lineal_model::{
    Connection, Declaration, Directory, Document, Fragment, Kind, Mappings, ObjectName, Place, Platform, Rank,
    RowColumn, Snippet, same_name,
};
use lineal_sql::syntax::StatementKind;
use lineal_sql::{Definitions, Script};
use percent_encoding::percent_encode_byte;
use serde::{Deserialize, Serialize};

use super::{ASSET, OBJECT, masked};
use crate::format::Sources;

/// What the last line starts with.
const MARK: &str = "\n-- lineal crawl ";

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Sort {
    #[default]
    Table,
    View,
    Procedure,
    Function,
    Trigger,
    Synonym,
    /// A table type or a composite type.
    Type,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub platform: Platform,
    pub server: Option<String>,
    pub database: String,
    pub schema: Option<String>,
    pub name: String,
    pub sort: Sort,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether it is part of the primary key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub primary: bool,
    /// The dotted names of the columns that its foreign keys lead to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<String>,
}

/// A name as one step of a document's path. Different names give different steps.
pub fn path_step(name: &str) -> String {
    let mut step = String::with_capacity(name.len());
    for character in name.chars() {
        match character {
            '/' | '\\' | '%' | '\0'..' ' => step.push_str(percent_encode_byte(character as u8)),
            other => step.push(other),
        }
    }
    step
}

impl Object {
    fn path(&self) -> String {
        let names = [Some(&self.database), self.schema.as_ref(), Some(&self.name)];
        names.into_iter().flatten().map(|name| path_step(name)).collect::<Vec<_>>().join("/")
    }

    /// Its key in [`super::Assets`].
    pub fn asset(&self) -> String {
        format!("{}://{}/{}", self.platform.name(), self.server.as_deref().unwrap_or_default(), self.path())
    }

    /// `sql` makes the object. Without it, a table or view still has its columns.
    pub fn document(&self, scan: &str, sql: &str) -> Document {
        let path = format!("{}.{}.{OBJECT}", self.path(), self.sort);
        let mut facts = Object { description: masked(&self.description), ..self.clone() };
        facts.columns.iter_mut().for_each(|column| column.description = masked(&column.description));
        let facts = serde_json::to_string(&facts).expect("it has no map");
        let sql = crate::document(scan, &path, &self.under_own_name(sql)).text;
        Document::new(scan, path, format!("{}\n{MARK}{facts}\n", sql.trim_end()))
    }

    /// SQL Server keeps the text that an object was made with, even after it is renamed or moved to another schema.
    fn under_own_name<'s>(&self, sql: &'s str) -> Cow<'s, str> {
        if self.platform != Platform::TSql || self.sort == Sort::Table {
            return sql.into();
        }
        let code = Snippet::computed(sql, Place::default());
        let statements = lineal_sql::parse::parse(&code, self.platform, &Mappings::default()).statements;
        let written = match statements.first().map(|statement| &statement.kind) {
            Some(StatementKind::CreateView(view)) => &view.name,
            Some(StatementKind::CreateRoutine(routine)) => &routine.name,
            _ => return sql.into(),
        };
        let schema = self.schema.as_deref().unwrap_or_default();
        let is_own = same_name(&written.name.name.text, &self.name)
            && written.name.schema.as_ref().is_none_or(|own| same_name(&own.text, schema));
        match sql.get(..written.span.start as usize).zip(sql.get(written.span.end as usize..)) {
            Some((before, after)) if !is_own => {
                format!("{before}[{}].[{}]{after}", schema.replace(']', "]]"), self.name.replace(']', "]]")).into()
            }
            _ => sql.into(),
        }
    }

    fn connection(&self) -> Connection {
        // A module of SQL Server looks for a bare name in its own schema first.
        let schema = self.schema.as_deref().filter(|_| self.platform == Platform::TSql).map(Into::into);
        Connection { schema, ..Connection::new(self.platform, self.server.as_deref(), Some(&self.database)) }
    }

    fn kind(&self) -> Option<Kind> {
        match self.sort {
            Sort::Table => Some(Kind::Table),
            Sort::View => Some(Kind::View),
            Sort::Procedure => Some(Kind::Procedure),
            Sort::Function => Some(Kind::Function),
            Sort::Trigger | Sort::Synonym | Sort::Type => None,
        }
    }
}

struct Reading {
    object: Object,
    script: Option<Arc<Script>>,
    /// Of the last line.
    facts: Place,
}

pub struct Loaded<'a> {
    pub document: &'a Document,
    reading: Arc<Option<Reading>>,
}

impl<'a> Loaded<'a> {
    pub fn read(document: &'a Document, sources: &Sources) -> Option<Self> {
        let reading = sources.cache.get(document, (), || {
            let (sql, facts) = document.text.rsplit_once(MARK)?;
            let object: Object = serde_json::from_str(facts).ok()?;
            // The server has filled in any SQLCMD variable, so no mapping applies.
            let parse = || Arc::new(Script::parse(Snippet::of(document), object.platform, &Mappings::default()));
            let script = (!sql.trim().is_empty()).then(parse);
            Some(Reading { script, facts: document.place(sql.len() + 1..document.text.len()), object })
        });
        reading.is_some().then_some(Self { document, reading })
    }

    pub fn declare(&self, definitions: &mut Definitions) {
        let Some(Reading { object, script, facts }) = &*self.reading else { return };
        if let Some(script) = script {
            definitions.add_script(script.clone(), object.connection(), Rank::Crawl);
        }
        let is_read = script.as_ref().is_some_and(|script| script.diagnostics().is_empty());
        if let Some(kind) = object.kind().filter(|kind| kind.is_stored() && !is_read) {
            let column = |one: &Column| RowColumn {
                name: one.name.as_str().into(),
                data_type: one.data_type.as_deref().map(Into::into),
                ..RowColumn::default()
            };
            let (connection, name) = (object.connection(), ObjectName::stored(object.schema.as_deref(), &object.name));
            let declaration = Declaration { connection, name, kind, rank: Rank::Crawl, place: *facts, fingerprint: 0 };
            definitions.add_table(declaration, object.columns.iter().map(column).collect());
        }
    }

    /// Adds comments and keys.
    pub fn describe(&self, directory: &Directory, out: &mut Fragment) {
        let Some(Reading { object, facts, .. }) = &*self.reading else { return };
        let Some(kind) = object.kind() else { return };
        let name = ObjectName::stored(object.schema.as_deref(), &object.name);
        let found = directory.find(&object.connection(), &name, kind, *facts, out).filter(|found| !found.inferred);
        let Some(index) = found.and_then(|found| found.declaration) else { return };
        let draft =
            directory.define(index, out).detail("description", object.description.as_deref().unwrap_or_default());
        if !kind.is_stored() {
            return;
        }
        let key = draft.detail(ASSET, object.asset()).key;
        // Where names differ only in letter case, the first has the plain id.
        for column in object.columns.iter().rev() {
            let draft = out.mention(key, Kind::Column, &column.name).typed(column.data_type.as_deref());
            draft.details.clear();
            draft
                .detail("description", column.description.as_deref().unwrap_or_default())
                .detail("key", if column.primary { "primary" } else { "" })
                .detail("references", column.references.join(", "));
        }
    }
}
