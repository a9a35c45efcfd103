//! The text that defines an element or proves an edge.

use std::ops::Range;

use async_graphql::{Context, Object, SimpleObject};
use lineal_store::read;

use super::loaders::{DocumentKey, Text};
use super::plain::plain_object;
use super::session::Access;
use crate::access::Role;
use crate::error::Result;

/// A line of context counts as at most this many bytes, since a generated file can be one line of megabytes.
const LONGEST_LINE: usize = 1_000;

/// A place in a stored document.
#[derive(SimpleObject, Clone)]
pub struct Location {
    /// The scan that holds the document.
    pub scan: String,
    /// Its path in the scan, with `/` between names.
    pub file: String,
    /// Where the place starts, from 1.
    pub line: u32,
    /// In bytes of UTF-8. A browser should use `Source.from` instead.
    pub start: u32,
    /// Just past the last byte.
    pub end: u32,
}

plain_object!(Location { scan, file, line, start, end });

impl From<&read::Location> for Location {
    fn from(at: &read::Location) -> Self {
        Self { scan: at.scan.to_string(), file: at.file.to_string(), line: at.line, start: at.start, end: at.end }
    }
}

/// A stretch of a document, and a place in it to highlight. Secrets are masked.
#[derive(SimpleObject)]
pub struct Source {
    /// The scan that holds the document.
    scan: String,
    /// Its path in the scan.
    file: String,
    /// The place with the lines around it. Lines end in `\n`.
    text: String,
    /// The line of the document at which `text` starts, from 1.
    first_line: u32,
    /// The line of the document at which the place starts.
    line: u32,
    /// Where the place starts in `text`, in UTF-16 units, as JavaScript counts.
    from: u32,
    /// Where it ends, in the same units.
    to: u32,
    /// The text of the place alone.
    excerpt: String,
}

/// The lines that `place` lies on, and `context` more on each side.
fn window(text: &str, place: &Range<usize>, context: usize) -> Range<usize> {
    let reach = LONGEST_LINE.saturating_mul(context + 1);
    let earliest = text.floor_char_boundary(place.start.saturating_sub(reach));
    let latest = text.floor_char_boundary(place.end.saturating_add(reach));
    let before = text[earliest..place.start].rmatch_indices('\n').nth(context);
    let after = text[place.end..latest].match_indices('\n').nth(context);
    before.map_or(earliest, |(at, _)| earliest + at + 1)..after.map_or(latest, |(at, _)| place.end + at)
}

impl Source {
    pub async fn load(
        ctx: &Context<'_>,
        project: &str,
        at: Option<&Location>,
        context: Option<u32>,
    ) -> Result<Option<Self>> {
        let Some(at) = at else { return Ok(None) };
        let scope = ctx.project(Some(project), Role::Viewer)?;
        let graph = scope.graph().await?;
        let key = DocumentKey(graph.reader.document_key(&at.scan, &at.file));
        let Some(document) = graph.batches.load_one(key).await? else { return Ok(None) };
        let Text { text, lines } = &*document;
        let place =
            text.floor_char_boundary(at.start as usize)..text.floor_char_boundary(at.end.max(at.start) as usize);
        let shown = context.map_or(0..text.len(), |context| window(text, &place, context as usize));
        ctx.session().spend(1 + shown.len() / 200)?;
        let units = |range: Range<usize>| text[range].encode_utf16().count() as u32;
        let from = units(shown.start..place.start);
        Ok(Some(Source {
            scan: at.scan.clone(),
            file: at.file.clone(),
            first_line: lines.line(shown.start as u32),
            line: lines.line(place.start as u32),
            from,
            to: from + units(place.clone()),
            text: text[shown].into(),
            excerpt: text[place].into(),
        }))
    }
}

#[derive(Default)]
pub struct SourceQuery;

#[Object]
impl SourceQuery {
    /// A stored document. `start` and `end` are those of a `Location`. With `context`, only that many lines on each side.
    #[allow(clippy::too_many_arguments, reason = "each is an argument of the field")]
    async fn source(
        &self,
        ctx: &Context<'_>,
        scan: String,
        file: String,
        project: Option<String>,
        #[graphql(default)] start: u32,
        #[graphql(default)] end: u32,
        context: Option<u32>,
    ) -> Result<Option<Source>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        Source::load(ctx, &scope.name, Some(&Location { scan, file, line: 1, start, end }), context).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_whole_lines() {
        let text = "one\ntwo\nthree\nfour\nfive";
        assert_eq!(&text[window(text, &(9..11), 0)], "three");
        assert_eq!(&text[window(text, &(9..11), 1)], "two\nthree\nfour");
        assert_eq!(&text[window(text, &(9..11), 9)], text);
    }

    #[test]
    fn a_window_on_one_huge_line_stays_small() {
        let text = "é".repeat(100_000);
        assert_eq!(window(&text, &(50_000..50_002), 0), 49_000..51_002);
    }
}
