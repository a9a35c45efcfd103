//! XML as a tree that knows where each element and value stands. Names are local: prefixes are dropped.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use lineal_model::{Code, Diagnostic, Document, Fragment, Place, Snippet, Span};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use rayon::prelude::*;

use crate::Cache;

const MALFORMED: Code =
    Code::warning("malformed-xml", "Open the file in its tool and save it again, or exclude it from the scan.");

/// Readers may recurse over the tree, so its depth is bounded.
const DEPTH_LIMIT: usize = 256;

struct Element {
    name: Span,
    whole: Span,
    /// Between its tags.
    content: Span,
    attributes: Range<u32>,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
}

/// A parsed text. It owns that text, so it can be cached.
pub struct Xml {
    source: Snippet,
    /// In document order.
    elements: Vec<Element>,
    /// Names and raw values.
    attributes: Vec<(Span, Span)>,
}

impl Xml {
    pub fn parse(document: &Document) -> Result<Xml, Diagnostic> {
        Self::parse_inner(Snippet::of(document))
    }

    /// Parses XML that is held inside another document. Whatever follows the root element is ignored.
    pub fn parse_inner(source: Snippet) -> Result<Xml, Diagnostic> {
        let mut xml = Xml { source: source.clone(), elements: Vec::new(), attributes: Vec::new() };
        let text = source.text();
        let mut reader = Reader::from_str(text);
        let mut open: Vec<usize> = Vec::new();
        let fail = |at: usize, cause: String| {
            Err(MALFORMED.at(source.place(at..at), format!("The file was not read: {cause}.")))
        };
        while xml.elements.is_empty() || !open.is_empty() {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event();
            let end = reader.buffer_position() as usize;
            match event {
                Ok(Event::Start(_)) if open.len() == DEPTH_LIMIT => {
                    return fail(start, format!("its XML nests deeper than the limit of {DEPTH_LIMIT}"));
                }
                Ok(Event::Start(tag)) => open.push(xml.push(&tag, start..end, open.last())),
                Ok(Event::Empty(tag)) => _ = xml.push(&tag, start..end, open.last()),
                Ok(Event::End(_)) => {
                    let after = xml.elements.len() as u32;
                    if let Some(element) = open.pop().map(|index| &mut xml.elements[index]) {
                        (element.content.end, element.whole.end, element.after) = (start as u32, end as u32, after);
                    }
                }
                Ok(Event::Eof) if open.is_empty() => return fail(0, "it holds no XML".into()),
                Ok(Event::Eof) => return fail(end, "it is cut off before its XML ends".into()),
                Ok(_) => {}
                Err(error) => {
                    return fail(reader.error_position() as usize, format!("its XML is cut off or damaged ({error})"));
                }
            }
        }
        Ok(xml)
    }

    fn push(&mut self, tag: &BytesStart, range: Range<usize>, parent: Option<&usize>) -> usize {
        let base = self.source.text().as_ptr() as usize;
        let span =
            |piece: &str| Span::from(piece.as_ptr() as usize - base..piece.as_ptr() as usize - base + piece.len());
        let (index, first) = (self.elements.len(), self.attributes.len() as u32);
        for attribute in tag.attributes().with_checks(false).flatten() {
            if attribute.key.as_namespace_binding().is_none() {
                self.attributes.push((span(attribute.key.local_name().into_inner()), span(&attribute.value)));
            }
        }
        self.elements.push(Element {
            name: span(tag.local_name().into_inner()),
            content: (range.end..range.end).into(),
            whole: range.into(),
            attributes: first..self.attributes.len() as u32,
            parent: parent.map_or(u32::MAX, |&parent| parent as u32),
            after: index as u32 + 1,
        });
        index
    }

    pub fn root(&self) -> Node<'_> {
        Node { xml: self, index: 0 }
    }

    fn raw(&self, span: Span) -> &str {
        &self.source.text()[span.range()]
    }
}

/// The XML documents of a reader, parsed in parallel and kept in the cache.
pub struct XmlFiles<'a>(Vec<(&'a Document, Arc<Result<Xml, Diagnostic>>)>);

impl<'a> XmlFiles<'a> {
    pub fn parse(documents: Vec<&'a Document>, cache: &Cache) -> Self {
        Self(
            documents
                .into_par_iter()
                .map(|document| (document, cache.get(document, (), || Xml::parse(document))))
                .collect(),
        )
    }

    /// The root of each document that is well formed. The others are reported.
    pub fn roots(&self, out: &mut Fragment) -> Vec<(&Document, Node<'_>)> {
        let parsed = self.0.iter().map(|(document, xml)| xml.as_ref().as_ref().map(|xml| (*document, xml.root())));
        parsed.filter_map(|root| root.map_err(|diagnostic| out.report(diagnostic.clone())).ok()).collect()
    }
}

fn unescaped(raw: &str) -> Cow<'_, str> {
    unescape(raw).unwrap_or(Cow::Borrowed(raw))
}

/// An element of an [`Xml`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    xml: &'a Xml,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.xml, other.xml)
    }
}

impl<'a> Node<'a> {
    fn element(self) -> &'a Element {
        &self.xml.elements[self.index as usize]
    }

    fn at(self, index: u32) -> Node<'a> {
        Node { index, ..self }
    }

    pub fn name(self) -> &'a str {
        self.xml.raw(self.element().name)
    }

    /// From its start tag to its end tag.
    pub fn place(self) -> Place {
        self.xml.source.place(self.element().whole)
    }

    fn raw_attributes(self) -> &'a [(Span, Span)] {
        let range = &self.element().attributes;
        &self.xml.attributes[range.start as usize..range.end as usize]
    }

    fn raw_attribute(self, name: &str) -> Option<Span> {
        self.raw_attributes().iter().find(|&&(own, _)| self.xml.raw(own) == name).map(|&(_, value)| value)
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.raw_attribute(name).map(|value| unescaped(self.xml.raw(value)))
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        self.raw_attributes().iter().map(move |&(name, value)| (self.xml.raw(name), unescaped(self.xml.raw(value))))
    }

    /// An attribute's value as code, whose spans lead back to the document.
    pub fn attribute_code(self, name: &str) -> Option<Snippet> {
        self.raw_attribute(name).map(|value| self.xml.source.inner(unescaped(self.xml.raw(value)), value.range()))
    }

    /// Its text up to its first child, as it stands, with entities and CDATA sections resolved.
    pub fn text(self) -> Cow<'a, str> {
        let end = self.children().next().map_or(self.element().content.end, |child| child.element().whole.start);
        let raw = self.xml.raw(Span { end, ..self.element().content });
        if !raw.contains('<') {
            return unescaped(raw);
        }
        let (mut reader, mut text) = (Reader::from_str(raw), String::new());
        loop {
            match reader.read_event() {
                Ok(Event::Text(piece)) => text.push_str(&piece.into_inner()),
                Ok(Event::CData(piece)) => text.push_str(&piece.into_inner()),
                Ok(Event::GeneralRef(entity)) => text.push_str(&unescaped(&format!("&{};", entity.into_inner()))),
                Ok(Event::Eof) | Err(_) => return text.into(),
                Ok(_) => {}
            }
        }
    }

    /// Its text as code, whose spans lead back to the document.
    pub fn code(self) -> Snippet {
        let mut content = self.element().content;
        content.start += if self.xml.raw(content).starts_with("<![CDATA[") { "<![CDATA[".len() as u32 } else { 0 };
        self.xml.source.inner(self.text(), content.range())
    }

    pub fn parent(self) -> Option<Node<'a>> {
        Some(self.element().parent).filter(|&parent| parent != u32::MAX).map(|parent| self.at(parent))
    }

    /// Its parent, then that one's, and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let inside = move |index: u32| (index < self.element().after).then(|| self.at(index));
        std::iter::successors(inside(self.index + 1), move |child| inside(child.element().after))
    }

    /// All that it holds, at any depth, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> + Clone {
        (self.index + 1..self.element().after).map(move |index| self.at(index))
    }

    /// The elements at a path of child names, such as `Fields/Field`.
    pub fn all(self, path: &str) -> Vec<Node<'a>> {
        path.split('/').fold(vec![self], |nodes, name| {
            nodes.into_iter().flat_map(Node::children).filter(|child| child.name() == name).collect()
        })
    }

    /// The element at a path of child names, taking the first at each step.
    pub fn find(self, path: &str) -> Option<Node<'a>> {
        path.split('/').try_fold(self, |node, name| node.children().find(|child| child.name() == name))
    }

    /// The text at a path, unless it is blank.
    pub fn value(self, path: &str) -> Option<Cow<'a, str>> {
        self.find(path).map(Node::text).filter(|text| !text.trim().is_empty())
    }
}
