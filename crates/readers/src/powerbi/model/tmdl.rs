//! TMDL: a model as indented text, most often in a folder with a file for each table.

use std::ops::Range;

use lineal_model::{Code, Document, Place, Snippet, Str};

use super::read::{Object, split_name};
use super::{Filling, Model};

const SYNTAX: Code = Code::warning("tmdl-syntax", "Save the model again from its tool.");

const FENCE: &str = "```";
/// How many columns of indentation a tab counts for.
const TAB: usize = 4;

pub fn read(documents: &[&Document]) -> Model {
    let mut model = Model::default();
    let files: Vec<File> = documents.iter().map(|document| File::parse(document, &mut model)).collect();
    let mut holders: Vec<Node> = files.iter().map(|file| Node { file, at: 0 }).collect();
    for wrapper in ["createOrReplace", "database", "model"] {
        let inner: Vec<Node> = holders.iter().flat_map(|holder| holder.all(wrapper)).collect();
        if wrapper == "database" {
            model.aliases.extend(inner.iter().map(|database| database.name()).filter(|name| !name.is_empty()));
        }
        holders.extend(inner);
    }
    model.read(&holders);
    for table in model.tables.iter().filter(|table| table.partitions.is_empty() && table.items.is_empty()) {
        if !table.is_automatic() && table.columns.iter().any(|column| matches!(column.filling, Filling::Source(_))) {
            let message = format!("The table {} has no partition, so its file may be cut off.", table.name);
            model.diagnostics.push(SYNTAX.at(table.label.place, message));
        }
    }
    model
}

/// An object, or a property of one.
#[derive(Default)]
struct Item<'a> {
    word: &'a str,
    name: Str,
    /// What follows the `:` or the `=`.
    value: Option<Range<usize>>,
    description: String,
    range: Range<usize>,
    children: Vec<usize>,
}

struct File<'a> {
    document: &'a Document,
    code: Snippet,
    /// The first stands for the file.
    items: Vec<Item<'a>>,
}

struct Line<'a> {
    indent: usize,
    /// Where its text starts.
    start: usize,
    text: &'a str,
}

impl<'a> File<'a> {
    fn parse(document: &'a Document, model: &mut Model) -> Self {
        let mut offset = 0;
        let line = |raw: &'a str| {
            let text = raw.trim_start();
            let margin = &raw[..raw.len() - text.len()];
            offset += raw.len() + 1;
            let indent = margin.len() + margin.matches('\t').count() * (TAB - 1);
            Line { indent, start: offset - 1 - text.len(), text: text.trim_end() }
        };
        let mut lines = document.text.split('\n').map(line).filter(|line| !line.text.is_empty()).peekable();
        let (mut items, mut description) = (vec![Item::default()], Vec::new());
        let mut open: Vec<(usize, usize)> = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(comment) = line.text.strip_prefix("//") {
                description.extend(comment.strip_prefix('/').map(str::trim));
                continue;
            }
            let mut end = line.start + line.text.len();
            if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.text.starts_with(marker)) {
                if line.text.starts_with('<') {
                    model.diagnostics.push(SYNTAX.at(
                        document.place(line.start..end),
                        "A merge conflict is left here, and both sides were read.",
                    ));
                }
                continue;
            }
            let (word, rest) =
                line.text.split_at(line.text.find(|one: char| !one.is_alphanumeric()).unwrap_or(line.text.len()));
            let mut item = Item { word, description: std::mem::take(&mut description).join("\n"), ..Item::default() };
            if let Some(value) = rest.trim_start().strip_prefix(':') {
                item.value = Some(end - value.trim_start().len()..end);
            } else {
                let (name, rest) = split_name(rest.trim_start(), &['=']);
                item.name = name;
                if let Some(first) = rest.trim_start().strip_prefix('=').map(str::trim_start) {
                    let mut value = end - first.len()..end;
                    if first == FENCE {
                        match lines.find(|line| line.text.ends_with(FENCE)) {
                            Some(last) => {
                                (value, end) =
                                    (end..last.start + last.text.len() - FENCE.len(), last.start + last.text.len())
                            }
                            None => model
                                .diagnostics
                                .push(SYNTAX.at(document.place(value.clone()), "This expression is cut off.")),
                        }
                    } else {
                        // An object's properties are one level in, and its expression two; a property's is one.
                        let least = match lines.peek() {
                            Some(next) if first.is_empty() && (item.name.is_empty() || !is_property(next.text)) => next
                                .indent
                                .min(line.indent + if item.name.is_empty() { 1 } else { TAB + 1 })
                                .max(line.indent + 1),
                            _ => line.indent + TAB + 1,
                        };
                        while let Some(more) = lines.next_if(|next| next.indent >= least) {
                            end = more.start + more.text.len();
                            value = if value.is_empty() { more.start } else { value.start }..end;
                        }
                    }
                    item.value = Some(value);
                }
            }
            item.range = line.start..end;
            while open.pop_if(|(indent, _)| *indent >= line.indent).is_some() {}
            open.iter().for_each(|&(_, outer)| items[outer].range.end = end);
            let at = items.len();
            items[open.last().map_or(0, |&(_, parent)| parent)].children.push(at);
            items.push(item);
            open.push((line.indent, at));
        }
        if document.text.trim().is_empty() {
            model.diagnostics.push(SYNTAX.at(document.whole(), "The file is empty."));
        }
        Self { document, code: Snippet::of(document), items }
    }
}

/// Whether a line is a property such as `lineageTag: …`, and so no part of an expression.
fn is_property(line: &str) -> bool {
    let word = line.split_once(": ").map_or(line, |(word, _)| word);
    line.starts_with("annotation ")
        || word == "isHidden"
        || (word != line && word.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

#[derive(Clone, Copy)]
struct Node<'a> {
    file: &'a File<'a>,
    at: usize,
}

impl<'a> Node<'a> {
    fn item(self) -> &'a Item<'a> {
        &self.file.items[self.at]
    }

    fn children(self, word: &str) -> impl Iterator<Item = Self> {
        let children = self.item().children.iter().map(move |&at| Node { at, ..self });
        children.filter(move |child| child.item().word.eq_ignore_ascii_case(word))
    }

    fn raw(self) -> Option<&'a str> {
        self.item().value.clone().map(|value| &self.file.document.text[value])
    }
}

impl Object for Node<'_> {
    fn name(self) -> Str {
        match self.raw() {
            Some(value) if self.item().name.is_empty() => split_name(value, &[]).0,
            _ => self.item().name.clone(),
        }
    }

    fn place(self) -> Place {
        self.file.document.place(self.item().range.clone())
    }

    fn all(self, kind: &str) -> Vec<Self> {
        self.children(kind).collect()
    }

    fn child(self, property: &str) -> Option<Self> {
        self.children(property).next()
    }

    fn text(self, property: &str) -> Option<String> {
        if property == "description" && !self.item().description.is_empty() {
            return Some(self.item().description.clone());
        }
        let value = self.child(property)?.raw().unwrap_or("true");
        let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Some(quoted.map_or_else(|| value.into(), |inner| inner.replace("\"\"", "\"")))
    }

    fn reference(self, property: &str) -> Option<Str> {
        self.child(property).map(Object::name)
    }

    fn code(self, property: &str) -> Option<Snippet> {
        self.child(property)?.value("expression")
    }

    fn value(self, property: &str) -> Option<Snippet> {
        let own = self.item().value.clone().map(|value| self.file.code.slice(value));
        own.or_else(|| Some(self.file.code.slice(self.child(property)?.item().value.clone()?)))
    }
}
