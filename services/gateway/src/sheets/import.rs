//! From a sheet to one edit of the dictionary.

use std::collections::{BTreeSet, HashMap, HashSet};

use async_graphql::SimpleObject;
use lineal_model::{fold, same_name};
use lineal_store::dictionary::{Dictionary, Edit, Relation, Status, Subject};
use lineal_store::read::Reader;
use lineal_store::{Error, Store};

use super::table::{Row, Table};
use super::{ANNOTATIONS, LINKS, STAMPS, TERMS};
use crate::error::{ApiError, Result};

const MOST_PROBLEMS: usize = 200;

/// How an import went.
#[derive(SimpleObject)]
pub struct Imported {
    /// `annotations`, `terms` or `links`.
    sheet: &'static str,
    /// How many rows it has, besides its header and blank ones.
    rows: usize,
    /// False after a dry run, and if there are problems.
    saved: bool,
    /// The first 200.
    problems: Vec<ImportProblem>,
}

/// What is wrong with a row.
#[derive(SimpleObject)]
struct ImportProblem {
    /// The header is row 1.
    row: usize,
    /// A sentence.
    message: String,
}

pub struct Import<'a> {
    pub store: &'a Store,
    pub project: &'a str,
    /// Whether to make the fields and link types that the project lacks.
    pub create: bool,
}

/// The columns that name one element: its dotted name, its kind and its id.
type End = [&'static str; 3];
const ELEMENT: End = ["element", "kind", "id"];
const FROM: End = ["from", "from_kind", "from_id"];
const TO: End = ["to", "to_kind", "to_id"];

type Outcome<T = ()> = lineal_store::Result<T>;

impl Import<'_> {
    /// Saves in the name of `by`, or only checks if there is none.
    pub async fn run(&self, csv: &str, by: Option<&str>) -> Result<Imported> {
        let table = Table::parse(csv).map_err(|error| ApiError::bad_request(format!("This is not CSV: {error}.")))?;
        let names = |[name, _, id]: End| table.has(name) || table.has(id);
        let (sheet, columns, ends): (_, &[&str], &[End]) = match () {
            () if names(ELEMENT) => ("annotations", &ANNOTATIONS, &[ELEMENT]),
            () if table.has("term") => ("terms", &TERMS, &[]),
            () if names(FROM) && names(TO) => ("links", &LINKS, &[FROM, TO]),
            () => {
                return Err(ApiError::bad_request(
                    "The first row must name the columns, with `element`, `term`, or `from` and `to`.",
                ));
            }
        };
        let mut edit = Dictionary::new(self.store.clone(), self.project).edit().await?;
        let fields = self.fields(&table, columns, sheet == "annotations", &mut edit)?;
        let reader = Reader::new(self.store.clone(), self.project);
        let (_, known) = self.store.consistent(self.project, |_| Known::find(&reader, &table, ends)).await?;

        let problem = |row: Row| {
            let outcome = match sheet {
                _ if row.overflows() => {
                    Err(Error::Invalid("It has a value in a column with no name. Is a quote missing?".into()))
                }
                "annotations" => annotate(row, &fields, &known, &mut edit),
                "terms" => define(row, &mut edit),
                _ => self.link(row, &known, &mut edit),
            };
            outcome.err().map(|error| ImportProblem { row: row.number, message: error.to_string() })
        };
        let problems: Vec<ImportProblem> = table.rows().filter_map(problem).take(MOST_PROBLEMS).collect();
        match by {
            _ if !problems.is_empty() => {}
            Some(by) => edit.save(by).await?,
            None => edit.check().await?,
        }
        Ok(Imported { sheet, rows: table.rows().count(), saved: by.is_some() && problems.is_empty(), problems })
    }

    /// The columns that are annotation fields. A column that would be ignored is an error.
    fn fields<'t>(
        &self,
        table: &'t Table,
        columns: &[&str],
        has_fields: bool,
        edit: &mut Edit,
    ) -> Result<Vec<&'t str>> {
        let (mut fields, mut seen) = (Vec::new(), HashSet::new());
        for column in table.header.iter().filter(|column| !column.is_empty()) {
            if !seen.insert(fold(column)) {
                return Err(ApiError::bad_request(format!("The sheet has two columns named {column:?}.")));
            } else if columns.iter().chain(&STAMPS).any(|fixed| same_name(fixed, column)) {
                continue;
            } else if !has_fields {
                return Err(ApiError::bad_request(format!(
                    "There is no column {column:?}. There are: {}.",
                    columns.join(", ")
                )));
            }
            match edit.vocabulary().field(column) {
                Ok(_) => {}
                Err(_) if self.create => edit.field(column, Vec::new())?,
                Err(unknown) => {
                    return Err(ApiError::bad_request(format!("{unknown} Import with `create` to make it.")));
                }
            }
            fields.push(column.as_str());
        }
        Ok(fields)
    }

    fn link(&self, row: Row, known: &Known, edit: &mut Edit) -> Outcome {
        let link_type = required(row, "type")?;
        if self.create && edit.vocabulary().link_type(link_type).is_err() {
            edit.link_type(link_type, None)?;
        }
        edit.link(&known.subject(row, FROM)?, link_type, &known.subject(row, TO)?)
    }
}

fn required<'a>(row: Row<'a>, column: &str) -> Outcome<&'a str> {
    row.get(column).ok_or_else(|| Error::Invalid(format!("The cell under `{column}` is blank.")))
}

fn status(row: Row) -> Outcome<Option<Status>> {
    let unknown =
        |word| Error::Invalid(format!("There is no status {word:?}. There are: {}.", Status::NAMES.join(", ")));
    row.get("status").map(|word| word.to_lowercase().replace(' ', "_").parse().map_err(|_| unknown(word))).transpose()
}

fn annotate(row: Row, fields: &[&str], known: &Known, edit: &mut Edit) -> Outcome {
    let subject = known.subject(row, ELEMENT)?;
    status(row)?.into_iter().for_each(|status| edit.status(&subject, status));
    row.list("terms").try_for_each(|term| edit.tag(&subject, term))?;
    fields.iter().try_for_each(|field| row.get(field).map_or(Ok(()), |value| edit.value(&subject, field, value)))
}

fn define(row: Row, edit: &mut Edit) -> Outcome {
    let term = required(row, "term")?;
    edit.term(term, row.get("description"), status(row)?)?;
    let relations =
        [("parent", Relation::Parent), ("synonyms", Relation::Synonym), ("associations", Relation::Association)];
    relations
        .into_iter()
        .try_for_each(|(column, relation)| row.list(column).try_for_each(|other| edit.relate(term, relation, other)))
}

/// The elements that a sheet names, looked up all at once.
struct Known {
    by_id: HashMap<String, Subject>,
    by_name: HashMap<String, Vec<String>>,
}

impl Known {
    async fn find(reader: &Reader, table: &Table, ends: &[End]) -> Outcome<Known> {
        let cells = || table.rows().flat_map(|row| ends.iter().map(move |[name, _, id]| (row.get(name), row.get(id))));
        let subjects =
            |nodes: Vec<_>| nodes.iter().map(Subject::from).map(|one| (one.id.clone(), one)).collect::<HashMap<_, _>>();
        let ids: BTreeSet<&str> = cells().filter_map(|(_, id)| id).collect();
        let mut by_id = subjects(reader.elements(&Vec::from_iter(ids)).await?);
        let unfound = cells().filter(|(_, id)| id.is_none_or(|id| !by_id.contains_key(id)));
        let names: BTreeSet<&str> = unfound.filter_map(|(name, _)| name).collect();
        let by_name = reader.resolve_all(&Vec::from_iter(names)).await?;
        let ids: Vec<&str> = by_name.values().flatten().map(String::as_str).collect();
        by_id.extend(subjects(reader.elements(&ids).await?));
        Ok(Known { by_id, by_name })
    }

    /// By its id, else by its name. A row that says all about an element which is gone is kept for its return.
    fn subject(&self, row: Row, [name, kind, id]: End) -> Outcome<Subject> {
        if let Some(subject) = row.get(id).and_then(|id| self.by_id.get(id)) {
            return Ok(subject.clone());
        }
        let path = required(row, name)?;
        let named: Vec<&Subject> =
            self.by_name.get(path).into_iter().flatten().filter_map(|id| self.by_id.get(id)).collect();
        match (named.as_slice(), row.get(id), row.get(kind).and_then(|kind| kind.parse().ok())) {
            ([only], None, _) => Ok((*only).clone()),
            ([only], Some(_), _) if same_name(&only.path, path) => Ok((*only).clone()),
            (_, Some(id), Some(kind)) => {
                let name = path.rsplit('.').next().unwrap_or(path).into();
                Ok(Subject { id: id.into(), kind, name, path: path.into() })
            }
            ([one, other], ..) => Err(Error::Invalid(format!(
                "{path:?} could be {} or {}. Give more of its name, or its id.",
                one.path, other.path
            ))),
            _ => Err(Error::Missing(format!("Nothing is named {path:?}."))),
        }
    }
}
