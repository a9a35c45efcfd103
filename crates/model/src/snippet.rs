//! Code that was taken out of a document, with the way back to its place there.

use std::ops::Range;
use std::sync::Arc;

use crate::{Document, DocumentId, Place, Span};

/// How far ahead alignment looks for the next word once the two texts differ.
const LOOK_AHEAD: usize = 400;

/// Code such as SQL inside an XML attribute or M inside a JSON string. Its text has the host's escapes undone,
/// and [`Snippet::place`] turns a span of it into a span of the document.
#[derive(Clone, Debug)]
pub struct Snippet {
    text: Arc<str>,
    whole: Place,
    /// Pairs of (offset in `text`, offset in the document), ascending. Between two pairs both advance together.
    /// Empty when the text was computed, so that all of it stands for the whole place.
    anchors: Arc<[(u32, u32)]>,
}

impl Snippet {
    /// A whole document.
    pub fn of(document: &Document) -> Self {
        Self { text: document.text.clone(), whole: document.whole(), anchors: [(0, 0)].into() }
    }

    /// Text that was computed, by an expression for instance. Every span of it maps to `place`.
    pub fn computed(text: impl Into<Arc<str>>, place: Place) -> Self {
        Self { text: text.into(), whole: place, anchors: [].into() }
    }

    /// `text` is what `range` of the document says once its escapes are undone.
    pub fn decoded(text: impl Into<Arc<str>>, document: &Document, range: Range<usize>) -> Self {
        Self::of(document).inner(text, range)
    }

    /// `text` is what `range` of this snippet says once its escapes are undone. XML entities, backslash escapes,
    /// doubled quotes and M's `#(lf)` are followed exactly; past anything else the next word is looked for.
    pub fn inner(&self, text: impl Into<Arc<str>>, range: Range<usize>) -> Self {
        let text = text.into();
        let whole = self.place(range.clone());
        let Some(raw) = self.text.get(range.clone()).filter(|_| !self.anchors.is_empty()) else {
            return Self::computed(text, whole);
        };
        let mut anchors: Vec<(u32, u32)> = Vec::new();
        align(text.as_bytes(), raw.as_bytes(), |own, host| {
            let (own, there) = (own as u32, self.offset((range.start + host) as u32));
            if anchors.last().is_none_or(|&(from, to)| there.checked_sub(to) != Some(own - from)) {
                anchors.push((own, there));
            }
        });
        Self { text, whole, anchors: anchors.into() }
    }

    /// A piece of this snippet, as it stands.
    pub fn slice(&self, range: Range<usize>) -> Self {
        self.inner(self.text.get(range.clone()).unwrap_or_default(), range)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn document(&self) -> DocumentId {
        self.whole.document
    }

    /// The place of all of it.
    pub fn whole(&self) -> Place {
        self.whole
    }

    /// The place in the document of a span of the text.
    pub fn place(&self, span: impl Into<Span>) -> Place {
        if self.anchors.is_empty() {
            return self.whole;
        }
        let (span, limit) = (span.into(), self.whole.span.end);
        let start = self.offset(span.start).min(limit);
        Place { document: self.whole.document, span: Span { start, end: self.offset(span.end).clamp(start, limit) } }
    }

    fn offset(&self, offset: u32) -> u32 {
        let (from, to) = self.anchors[self.anchors.partition_point(|&(from, _)| from <= offset).saturating_sub(1)];
        to + offset.saturating_sub(from)
    }
}

/// Calls `pair` with the offset of each character of `text`, and of its end, and the offset in `raw` that spells it.
fn align(text: &[u8], raw: &[u8], mut pair: impl FnMut(usize, usize)) {
    let (mut own, mut host) = (0, 0);
    while own < text.len() {
        let width = (text[own].leading_ones() as usize).max(1);
        let (rest, ahead) = (&text[own..], &raw[host..]);
        let (skipped, spelt) = match escape_length(ahead) {
            Some(length) if !rest.starts_with(&ahead[..length]) => (0, length),
            _ if ahead.starts_with(&rest[..width]) => (0, width),
            _ => find_word(rest, ahead).map_or((0, 0), |at| (at, width)),
        };
        pair(own, host + skipped);
        own += width;
        host += skipped + spelt;
    }
    pair(own, host);
}

fn escape_length(raw: &[u8]) -> Option<usize> {
    let closed_by = |end: u8| raw.iter().take(10).position(|&byte| byte == end).map(|at| at + 1);
    match raw {
        [b'&', next, ..] if next.is_ascii_alphabetic() || *next == b'#' => closed_by(b';'),
        [b'#', b'(', ..] => closed_by(b')'),
        [b'\\', b'u', _, _, _, _, ..] => Some(6),
        [b'\\', _, ..] | [b'"', b'"', ..] | [b'\'', b'\'', ..] => Some(2),
        _ => None,
    }
}

/// Where the word or sign that starts `text` next stands in `raw`. White space is not looked for.
fn find_word(text: &[u8], raw: &[u8]) -> Option<usize> {
    if text[0].is_ascii_whitespace() {
        return None;
    }
    let length = text.iter().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).count();
    memchr::memmem::find(&raw[..raw.len().min(LOOK_AHEAD)], &text[..length.max(1)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelling<'a>(document: &'a Document, snippet: &Snippet, piece: &str) -> &'a str {
        let start = snippet.text().find(piece).unwrap();
        &document.text[snippet.place(start..start + piece.len()).span.range()]
    }

    #[test]
    fn spans_cross_xml_entities() {
        let document = Document::new("s", "a.xml", r#"<a b="SELECT&#xA;IIF(l &lt; t, é, 2) AS c"/>"#);
        let sql = Snippet::decoded("SELECT\nIIF(l < t, é, 2) AS c", &document, 6..document.text.len() - 3);
        assert_eq!(spelling(&document, &sql, "IIF(l < t, é, 2)"), "IIF(l &lt; t, é, 2)");
        assert_eq!(spelling(&document, &sql, "AS c"), "AS c");
    }

    #[test]
    fn spans_cross_two_hosts() {
        let document = Document::new("s", "a.json", r##"["let",  "  q = \"SELECT \"\"a\"\"#(lf)FROM t\""]"##);
        let m = Snippet::decoded("let\n  q = \"SELECT \"\"a\"\"#(lf)FROM t\"", &document, 0..document.text.len());
        let sql = m.inner("SELECT \"a\"\nFROM t", 11..m.text().len() - 1);
        assert_eq!(spelling(&document, &sql, "\"a\""), r#"\"\"a\"\""#);
        assert_eq!(spelling(&document, &sql, "FROM t"), "FROM t");
    }

    #[test]
    fn unrelated_text_stays_inside_its_place() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |length| -> String {
            (0..random.usize(..length))
                .map(|_| random.choice(['a', 'é', '&', ';', '\\', 'u', '"', ' ']).unwrap())
                .collect()
        };
        for _ in 0..2000 {
            let document = Document::new("s", "a", text(30));
            let snippet = Snippet::decoded(text(30), &document, 0..document.text.len());
            for start in 0..=snippet.text().len() {
                let span = snippet.place(start..snippet.text().len()).span;
                assert!(span.start <= span.end && span.end as usize <= document.text.len());
            }
        }
    }
}
