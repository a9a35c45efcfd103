//! JSON as a tree that knows where each value stands. Comments and trailing commas are let through.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use lineal_model::{Code, Diagnostic, Place, Snippet};

const MALFORMED: Code =
    Code::warning("malformed-json", "Save the file again from its tool, or exclude it from the scan.");

/// A parsed text.
pub struct Json<'a> {
    source: &'a Snippet,
    /// Where in the source the JSON starts.
    base: usize,
    root: Value<'a>,
}

impl<'a> Json<'a> {
    /// Parses a whole document, given as [`Snippet::of`], or JSON that is held inside one.
    pub fn parse(source: &'a Snippet) -> Result<Self, Diagnostic> {
        Self::parse_range(source, 0..source.text().len())
    }

    /// Parses one of several values that follow each other in a text.
    pub fn parse_range(source: &'a Snippet, range: Range<usize>) -> Result<Self, Diagnostic> {
        let base = range.start;
        let fail = |at: usize, cause: String| {
            MALFORMED.at(source.place(base + at..base + at), format!("The file was not read: {cause}."))
        };
        match parse_to_ast(&source.text()[range], &CollectOptions::default(), &ParseOptions::default()) {
            Ok(parsed) => {
                parsed.value.map(|root| Self { source, base, root }).ok_or_else(|| fail(0, "it is empty".into()))
            }
            Err(error) => Err(fail(error.range().start, format!("its JSON is cut off or damaged ({})", error.kind()))),
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node { source: self.source, base: self.base, value: Some(&self.root) }
    }
}

/// A value of a [`Json`], or the absence of one, so that look-ups chain.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Snippet,
    base: usize,
    value: Option<&'a Value<'a>>,
}

impl<'a> Node<'a> {
    fn with(self, value: Option<&'a Value<'a>>) -> Self {
        Self { value, ..self }
    }

    /// False when it is absent or null.
    pub fn exists(self) -> bool {
        !matches!(self.value, None | Some(Value::NullKeyword(_)))
    }

    /// The member with this name.
    pub fn get(self, name: &str) -> Self {
        self.with(self.members().find(|&(own, _)| own == name).and_then(|(_, member)| member.value))
    }

    /// The value at a path of member names, such as `model/tables`.
    pub fn find(self, path: &str) -> Self {
        path.split('/').fold(self, Node::get)
    }

    /// The members of an object, in order; nothing for any other value.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Node<'a>)> + Clone {
        let members = self.value.and_then(Value::as_object).map_or(&[][..], |object| &object.properties);
        members.iter().map(move |member| (member.name.as_str(), self.with(Some(&member.value))))
    }

    /// The items of an array; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let items = self.value.and_then(Value::as_array).map_or(&[][..], |array| &array.elements);
        items.iter().map(move |item| self.with(Some(item)))
    }

    pub fn text(self) -> Option<&'a str> {
        Some(&self.value?.as_string_lit()?.value)
    }

    pub fn number(self) -> Option<f64> {
        self.value?.as_number_lit()?.value.parse().ok()
    }

    pub fn is_true(self) -> bool {
        self.value.and_then(Value::as_boolean_lit).is_some_and(|literal| literal.value)
    }

    /// Where it stands; all of the text if it is absent.
    pub fn place(self) -> Place {
        self.value
            .map_or(self.source.whole(), |value| self.source.place(self.base + value.start()..self.base + value.end()))
    }

    /// A string, or an array of lines, as code whose spans lead back to the document.
    pub fn code(self) -> Option<Snippet> {
        let inside = self.base + self.value?.start() + 1..self.base + self.value?.end() - 1;
        match self.value? {
            Value::StringLit(text) => Some(self.source.inner(&*text.value, inside)),
            Value::Array(_) => {
                Some(self.source.inner(self.items().filter_map(Node::text).collect::<Vec<_>>().join("\n"), inside))
            }
            _ => None,
        }
    }
}
