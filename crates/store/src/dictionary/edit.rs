//! A change to the dictionary. It is checked as it is put together, and written in one transaction.

use std::collections::{BTreeMap, HashMap, HashSet};

use lineal_model::{EdgeType, Kind, same_name};
use serde_json::{Map, Value, json};

use super::vocabulary::{FIELD, LINK_TYPE};
use super::{Dictionary, Status, Vocabulary};
use crate::read::{Node, words};
use crate::{Error, Result, check_name};

/// A spreadsheet's cell holds no more.
const LONGEST_VALUE: usize = 32_000;
const MOST_FIELDS: usize = 100;
/// The other columns of the sheet of annotations.
const RESERVED: [&str; 7] = ["element", "kind", "id", "status", "terms", "updated_by", "updated_at"];

/// The element that something is written about. It need not exist at the moment.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub path: String,
}

impl From<&Node> for Subject {
    fn from(node: &Node) -> Self {
        Self { id: node.id.clone(), kind: node.kind, name: node.name.clone(), path: node.path.clone() }
    }
}

impl Subject {
    pub(super) fn properties(&self) -> Value {
        json!({"element": self.id, "kind": self.kind, "name": self.name, "path": self.path})
    }
}

/// How one term stands to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Parent,
    Synonym,
    Association,
}

impl Relation {
    fn edge(self) -> &'static str {
        match self {
            Relation::Parent => EdgeType::ParentOf.name(),
            Relation::Synonym => EdgeType::SynonymOf.name(),
            Relation::Association => EdgeType::AssociatedWith.name(),
        }
    }
}

pub struct Edit {
    dictionary: Dictionary,
    vocabulary: Vocabulary,
    entries: Vec<Value>,
    /// By key: the name, and the properties to set unless the term is only mentioned.
    terms: BTreeMap<i64, (String, Option<Map<String, Value>>)>,
    annotations: BTreeMap<i64, Value>,
    cuts: Vec<(i64, &'static str)>,
    relations: Vec<(i64, &'static str, i64)>,
    tags: Vec<(i64, i64)>,
    links: Vec<(i64, String, i64)>,
    clears: bool,
}

impl Dictionary {
    pub async fn edit(&self) -> Result<Edit> {
        Ok(Edit {
            dictionary: self.clone(),
            vocabulary: self.vocabulary().await?,
            entries: Vec::new(),
            terms: BTreeMap::new(),
            annotations: BTreeMap::new(),
            cuts: Vec::new(),
            relations: Vec::new(),
            tags: Vec::new(),
            links: Vec::new(),
            clears: false,
        })
    }
}

/// A value and its words for search, or nulls for a blank one.
fn text(value: &str) -> Result<(Value, Value)> {
    match value.replace("\r\n", "\n").trim() {
        "" => Ok((Value::Null, Value::Null)),
        value if value.chars().count() <= LONGEST_VALUE => Ok((value.into(), words(value).join(" ").into())),
        _ => Err(Error::Invalid(format!("A value may have at most {LONGEST_VALUE} characters."))),
    }
}

fn stored(status: Status) -> Value {
    json!(Some(status).filter(|&status| status != Status::None))
}

/// The properties that hold a term's name.
pub(super) fn term_name(name: &str) -> Result<Value> {
    check_name(name)?;
    if name.contains(';') {
        return Err(Error::Invalid(format!("The name of a term cannot hold a semicolon, as {name:?} does.")));
    }
    Ok(json!({"name": name.trim(), "words:name": words(name).join(" ")}))
}

impl Edit {
    /// As it will be after this edit.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Makes a field, or sets its kinds.
    pub fn field(&mut self, name: &str, kinds: Vec<Kind>) -> Result<()> {
        check_name(name)?;
        if RESERVED.iter().any(|reserved| same_name(reserved, name.trim())) {
            return Err(Error::Invalid(format!("A field cannot be named any of {}.", RESERVED.join(", "))));
        }
        if self.vocabulary.fields.len() >= MOST_FIELDS && self.vocabulary.field(name).is_err() {
            return Err(Error::Invalid(format!("A project may have at most {MOST_FIELDS} fields.")));
        }
        let field = self.vocabulary.put_field(name.trim(), kinds);
        let set = json!({"sort": FIELD, "kinds": field.kinds, "position": self.entries.len()});
        self.entries.push(json!({"key": self.dictionary.key(FIELD, name), "name": field.name, "set": set}));
        Ok(())
    }

    /// Makes a type of link, or sets how it reads backwards.
    pub fn link_type(&mut self, name: &str, inverse: Option<&str>) -> Result<()> {
        let inverse = inverse.map(str::trim).filter(|inverse| !inverse.is_empty());
        [name].into_iter().chain(inverse).try_for_each(check_name)?;
        let link_type = self.vocabulary.put_link_type(name.trim(), inverse.map(Into::into));
        let set = json!({"sort": LINK_TYPE, "inverse": inverse});
        self.entries.push(json!({"key": self.dictionary.key(LINK_TYPE, name), "name": link_type.name, "set": set}));
        Ok(())
    }

    fn annotation(&mut self, subject: &Subject) -> (i64, &mut Value) {
        let key = self.dictionary.element_key(&subject.id);
        (key, self.annotations.entry(key).or_insert_with(|| subject.properties()))
    }

    /// Sets a field of an element. A blank value clears it.
    pub fn value(&mut self, subject: &Subject, field: &str, value: &str) -> Result<()> {
        let (field, (value, words)) = (self.vocabulary.field(field)?.clone(), text(value)?);
        if !value.is_null() && !field.kinds.is_empty() && !field.kinds.contains(&subject.kind) {
            return Err(Error::Invalid(format!("A {} has no field {:?}.", subject.kind.name(), field.name)));
        }
        self.clears |= value.is_null();
        let (_, properties) = self.annotation(subject);
        properties[format!("field:{}", field.name)] = value;
        properties[format!("words:{}", field.name)] = words;
        Ok(())
    }

    pub fn status(&mut self, subject: &Subject, status: Status) {
        self.clears |= status == Status::None;
        self.annotation(subject).1["status"] = stored(status);
    }

    /// Associates an element with a term, which is made if there is none.
    pub fn tag(&mut self, subject: &Subject, term: &str) -> Result<()> {
        let term = self.mention(term)?;
        let (annotation, _) = self.annotation(subject);
        self.tags.push((annotation, term));
        Ok(())
    }

    pub fn link(&mut self, from: &Subject, link_type: &str, to: &Subject) -> Result<()> {
        if from.id == to.id {
            return Err(Error::Invalid("An element cannot be linked to itself.".into()));
        }
        let link_type = self.vocabulary.link_type(link_type)?.name.clone();
        let link = (self.annotation(from).0, link_type, self.annotation(to).0);
        self.links.push(link);
        Ok(())
    }

    fn mention(&mut self, term: &str) -> Result<i64> {
        term_name(term)?;
        let key = self.dictionary.term_key(term);
        self.terms.entry(key).or_insert_with(|| (term.into(), None));
        Ok(key)
    }

    /// Makes a term if there is none, and sets what is given.
    pub fn term(&mut self, name: &str, description: Option<&str>, status: Option<Status>) -> Result<()> {
        let (key, description) = (self.mention(name)?, description.map(text).transpose()?);
        let (spelling, properties) = self.terms.entry(key).or_default();
        *spelling = name.into();
        let properties = properties.get_or_insert_default();
        if let Some((description, words)) = description {
            properties.extend([("description".into(), description), ("words:description".into(), words)]);
        }
        properties.extend(status.map(|status| ("status".into(), stored(status))));
        Ok(())
    }

    /// Drops a term's relations of one sort. All are dropped before any is added.
    pub fn unrelate(&mut self, term: &str, relation: Relation) {
        self.cuts.push((self.dictionary.term_key(term), relation.edge()));
    }

    /// Gives a term a parent in place of the one it has, or one more synonym or association.
    pub fn relate(&mut self, term: &str, relation: Relation, other: &str) -> Result<()> {
        let (own, its) = (self.mention(term)?, self.mention(other)?);
        if own == its {
            return Err(Error::Invalid(format!("The term {term:?} cannot be related to itself.")));
        }
        if relation == Relation::Parent {
            self.unrelate(term, relation);
        }
        self.relations.push((own, relation.edge(), its));
        Ok(())
    }

    /// The checks that need all of the edit. [`Edit::save`] makes them too.
    pub async fn check(&self) -> Result<()> {
        let is_parent = |edge: &str| edge == Relation::Parent.edge();
        let new: Vec<(i64, i64)> = self.relations.iter().filter(|it| is_parent(it.1)).map(|it| (it.0, it.2)).collect();
        if new.is_empty() {
            return Ok(());
        }
        let stored = self.dictionary.read::<(i64, i64)>(cypher!("dictionary/term-parents"), json!({})).await?;
        let mut parents: HashMap<i64, i64> = stored.into_iter().collect();
        for (term, _) in self.cuts.iter().filter(|(_, edge)| is_parent(edge)) {
            parents.remove(term);
        }
        let refuse = |term: &i64, fault| Err(Error::Invalid(format!("The term {:?} {fault}.", self.terms[term].0)));
        for (term, parent) in &new {
            if parents.insert(*term, *parent).is_some_and(|other| other != *parent) {
                return refuse(term, "is given two parents");
            }
        }
        let mut rooted = HashSet::new();
        for (term, _) in &new {
            let mut above = HashSet::new();
            for next in std::iter::successors(Some(term), |at| parents.get(at)).take_while(|at| !rooted.contains(*at)) {
                if !above.insert(*next) {
                    return refuse(term, "would be in or under a circle of parents");
                }
            }
            rooted.extend(above);
        }
        Ok(())
    }

    pub async fn save(self, by: &str) -> Result<()> {
        self.check().await?;
        let term = |(key, (name, set)): (_, (String, _))| Ok(json!({"key": key, "new": term_name(&name)?, "set": set}));
        let terms: Vec<Value> = self.terms.into_iter().map(term).collect::<Result<_>>()?;
        let annotations: Vec<Value> =
            self.annotations.into_iter().map(|(key, set)| json!({"key": key, "set": set})).collect();
        let parameters = json!({
            "vocabulary": self.entries, "terms": terms, "annotations": annotations, "cuts": self.cuts,
            "relations": self.relations, "tags": self.tags, "links": self.links, "by": by,
        });
        if self.dictionary.count(cypher!("dictionary/edit"), parameters).await? != Some(1) {
            return Err(Error::NoProject(self.dictionary.project));
        }
        if self.clears { self.dictionary.sweep().await } else { Ok(()) }
    }
}
