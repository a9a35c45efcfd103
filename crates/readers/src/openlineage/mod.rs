//! OpenLineage events, from files or as they are posted.

mod bind;
mod event;
mod fold;
mod naming;
mod runs;

use std::collections::BTreeMap;
use std::sync::Arc;

use lineal_model::{Diagnostic, Document, Fragment, Snippet, Str};
use lineal_sql::Definitions;
use rayon::prelude::*;
use serde_json::value::RawValue;

use self::event::Recorded;
pub use self::fold::{Event, fold};
use crate::format::{Estate, Format, Reader, Sources};
use crate::json::Json;

pub const FORMAT: Format = Format {
    name: "OpenLineage",
    extensions: &["json", "jsonl", "ndjson"],
    recognises: |_, text| text.contains("\"eventTime\"") && text.contains("\"namespace\""),
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load,
};

/// What one document holds: an event, an array of them, or one on each line.
#[derive(Default)]
struct Log {
    events: Vec<Recorded>,
    diagnostics: Vec<Diagnostic>,
}

impl Log {
    fn read(document: &Document) -> Self {
        let (source, text, mut log, mut at) = (Snippet::of(document), &*document.text, Self::default(), 0);
        while !text[at..].trim_start().is_empty() {
            at = text.len() - text[at..].trim_start().len();
            let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<&RawValue>();
            // A damaged value costs its line in a log of lines, and otherwise the rest of the file.
            let length = match values.next() {
                Some(Ok(_)) => values.byte_offset(),
                _ => text[at..]
                    .find("\n{")
                    .filter(|&line| !text[at..at + line].trim_end().contains('\n'))
                    .unwrap_or(text.len() - at),
            };
            match Json::parse_range(&source, at..at + length) {
                Ok(json) => log
                    .events
                    .extend(std::iter::once(json.root()).chain(json.root().items()).filter_map(Recorded::read)),
                Err(diagnostic) => log.diagnostics.push(diagnostic),
            }
            at += length;
        }
        log
    }
}

struct Logs(Vec<Arc<Log>>);

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    Box::new(Logs(
        documents.par_iter().map(|document| sources.cache.get(document, (), || Log::read(document))).collect(),
    ))
}

impl Logs {
    /// For each job, the events of the run that counts, the latest first.
    fn jobs(&self) -> Vec<Vec<&Recorded>> {
        let mut jobs: BTreeMap<&(Str, Str, bool), Vec<&Recorded>> = BTreeMap::new();
        self.0.iter().flat_map(|log| &log.events).for_each(|event| jobs.entry(&event.subject).or_default().push(event));
        jobs.into_values().map(|events| runs::by_standing(events, |event| &event.standing).swap_remove(0)).collect()
    }
}

impl Reader for Logs {
    fn declare(&self, definitions: &mut Definitions) {
        bind::declare(&self.jobs(), definitions);
    }

    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let bind = |mut out: Fragment, events: &Vec<&Recorded>| {
            bind::job(events, estate.catalog, &mut out);
            out
        };
        let mut fragments: Vec<Fragment> = self.jobs().par_iter().fold(Fragment::default, bind).collect();
        let mut out = Fragment::default();
        self.0.iter().flat_map(|log| &log.diagnostics).for_each(|diagnostic| out.report(diagnostic.clone()));
        fragments.push(out);
        fragments
    }
}
