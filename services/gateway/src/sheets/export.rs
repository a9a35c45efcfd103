//! `GET /export/dictionary/SHEET.csv`.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use lineal_store::DEFAULT_PROJECT;
use lineal_store::dictionary::{AnnotationFilter, Dictionary, Status, WHOLE};
use serde::Deserialize;

use super::{ANNOTATIONS, LINKS, STAMPS, TERMS, protected};
use crate::Gateway;
use crate::access::{Principal, Role};
use crate::error::{ApiError, Code, Result};
use crate::graphql::timestamp;

#[derive(Deserialize)]
pub struct Parameters {
    project: Option<String>,
}

pub async fn download(
    State(gateway): State<Gateway>,
    Extension(principal): Extension<Principal>,
    Path(file): Path<String>,
    Query(Parameters { project }): Query<Parameters>,
) -> Result<Response> {
    let project = project.as_deref().unwrap_or(DEFAULT_PROJECT);
    principal.require(project, Role::Viewer)?;
    gateway.store.project(project).await?;
    let dictionary = Dictionary::new(gateway.store.clone(), project);
    let sheet = match file.as_str() {
        "annotations.csv" => annotations(&dictionary).await?,
        "terms.csv" => terms(&dictionary).await?,
        "links.csv" => links(&dictionary).await?,
        _ => return Err(ApiError::new(Code::NotFound, "The sheets are annotations.csv, terms.csv and links.csv.")),
    };
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}\"")),
    ];
    Ok((headers, sheet.0.into_inner().unwrap_or_default()).into_response())
}

struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    fn new<'a>(columns: impl IntoIterator<Item = &'a str>) -> Sheet {
        // Without the byte-order mark, Excel reads UTF-8 as the local code page.
        let mut sheet = Sheet(csv::Writer::from_writer("\u{feff}".into()));
        sheet.write(columns.into_iter().chain(STAMPS));
        sheet
    }

    fn row<'a>(&mut self, values: impl IntoIterator<Item = &'a str>, by: &str, at: i64) {
        let at = timestamp(at).unwrap_or_default();
        let mut values: Vec<&str> = values.into_iter().collect();
        values.extend([by, &at]);
        self.write(values.into_iter());
    }

    fn write<'a>(&mut self, values: impl Iterator<Item = &'a str>) {
        let cells = values.map(|value| protected(value).into_owned());
        self.0.write_record(cells).expect("rows are of one length, and memory takes any write");
    }
}

fn status(status: Status) -> &'static str {
    if status == Status::None { "" } else { status.into() }
}

async fn annotations(dictionary: &Dictionary) -> Result<Sheet> {
    let fields = dictionary.vocabulary().await?.fields;
    let mut sheet = Sheet::new(ANNOTATIONS.into_iter().chain(fields.iter().map(|field| field.name.as_str())));
    let mut all = dictionary.annotations(&AnnotationFilter::default(), WHOLE).await?.items;
    // What is only the end of a link is in the sheet of links.
    all.retain(|one| !one.values.is_empty() || !one.terms.is_empty() || one.status != Status::None);
    for one in all {
        let terms = one.terms.join("; ");
        let values = fields.iter().map(|field| one.value(&field.name).unwrap_or_default());
        let fixed = [one.path.as_str(), one.kind.name(), &one.id, status(one.status), &terms];
        sheet.row(fixed.into_iter().chain(values), &one.updated_by, one.updated_at);
    }
    Ok(sheet)
}

async fn terms(dictionary: &Dictionary) -> Result<Sheet> {
    let mut sheet = Sheet::new(TERMS);
    for term in dictionary.terms("", WHOLE).await?.items {
        let (description, parent) = (term.description.unwrap_or_default(), term.parent.unwrap_or_default());
        let (synonyms, associations) = (term.synonyms.join("; "), term.associations.join("; "));
        let values = [term.name.as_str(), &description, status(term.status), &parent, &synonyms, &associations];
        sheet.row(values, &term.updated_by, term.updated_at);
    }
    Ok(sheet)
}

async fn links(dictionary: &Dictionary) -> Result<Sheet> {
    let mut sheet = Sheet::new(LINKS);
    for one in dictionary.annotations(&AnnotationFilter::default(), WHOLE).await?.items {
        for link in one.links.iter().filter(|link| link.from == one.id) {
            let values =
                [&link.from_path, &link.link_type, &link.to_path, &link.from_kind, &link.from, &link.to_kind, &link.to];
            sheet.row(values.map(String::as_str), &link.created_by, link.created_at);
        }
    }
    Ok(sheet)
}
