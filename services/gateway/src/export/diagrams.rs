//! Mermaid, DOT and GraphML. Nodes are named by a hash of their id, so users' text is only ever inside a label.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};

use lineal_store::keys;

use super::sheets::{Cell, Sheet};
use super::tables::markup;
use super::{Buffer, Format};

/// The cells at the start of a row that name an element: id, path and kind.
const IDENTITY: [&str; 3] = ["id", "path", "kind"];

#[derive(Clone, Copy)]
enum Language {
    Mermaid,
    Dot,
    GraphMl,
}

pub(super) struct Diagram {
    language: Language,
    out: Buffer,
    edges: bool,
    columns: Vec<&'static str>,
    declared: HashSet<i64>,
}

fn mermaid_text(text: &str) -> String {
    let plain = |letter: char| letter.is_alphanumeric() || matches!(letter, ' ' | '.');
    text.chars().map(|letter| if plain(letter) { letter.into() } else { format!("#{};", u32::from(letter)) }).collect()
}

fn dot_text(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

impl Diagram {
    fn new(language: Language, mut out: Buffer, head: &str) -> io::Result<Self> {
        writeln!(out, "{head}")?;
        Ok(Self { language, out, edges: false, columns: Vec::new(), declared: HashSet::new() })
    }

    pub fn mermaid(out: Buffer) -> io::Result<Self> {
        Self::new(Language::Mermaid, out, "flowchart LR")
    }

    pub fn dot(out: Buffer) -> io::Result<Self> {
        Self::new(Language::Dot, out, "digraph lineage {\n  rankdir=LR;\n  node [shape=box];")
    }

    pub fn graphml(out: Buffer, sheets: &[&'static Sheet]) -> io::Result<Self> {
        let mut keys: BTreeSet<_> = IDENTITY.map(|name| ("node", name)).into();
        for sheet in sheets {
            let (owner, skipped) = if sheet.edges { ("edge", 2 * IDENTITY.len()) } else { ("node", 0) };
            keys.extend(sheet.columns().skip(skipped).map(|name| (owner, name)));
        }
        let key = |(owner, name)| {
            format!("<key id=\"{owner}_{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"string\"/>\n")
        };
        let head = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n{}\
             <graph edgedefault=\"directed\">",
            keys.into_iter().map(key).collect::<String>()
        );
        Self::new(Language::GraphMl, out, &head)
    }

    /// Declares the element that `cells` start with, unless that is done, and gives its name in the diagram.
    fn node(&mut self, cells: &[Cell]) -> io::Result<String> {
        let [id, path, kind] = [0, 1, 2].map(|at| cells[at].to_string());
        let key = keys::of(&[&id]);
        let name = format!("n{key:016x}");
        if self.declared.insert(key) {
            match self.language {
                Language::Mermaid => writeln!(self.out, "  {name}[\"{}<br>{kind}\"]", mermaid_text(&path))?,
                Language::Dot => writeln!(self.out, "  {name} [label=\"{}\\n{kind}\"];", dot_text(&path))?,
                Language::GraphMl => {
                    let columns = if self.edges { &IDENTITY[..] } else { &self.columns };
                    writeln!(self.out, "<node id=\"{name}\">{}</node>", data("node", columns, cells))?;
                }
            }
        }
        Ok(name)
    }
}

fn data(owner: &str, columns: &[&str], cells: &[Cell]) -> String {
    let filled = columns.iter().zip(cells).filter(|(_, cell)| !matches!(cell, Cell::Empty));
    filled.map(|(name, cell)| format!("<data key=\"{owner}_{name}\">{}</data>", markup(&cell.to_string()))).collect()
}

impl Format for Diagram {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()> {
        (self.edges, self.columns) = (sheet.edges, sheet.columns().collect());
        Ok(())
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let from = self.node(cells)?;
        if !self.edges {
            return Ok(());
        }
        let to = self.node(&cells[IDENTITY.len()..])?;
        let (columns, cells) = (&self.columns[2 * IDENTITY.len()..], &cells[2 * IDENTITY.len()..]);
        let label =
            if columns[0] == "type" { cells[0].to_string().to_lowercase().replace('_', " ") } else { "reaches".into() };
        let solid = ["derives", "feeds", "reaches"].contains(&label.as_str());
        match self.language {
            Language::Mermaid => writeln!(self.out, "  {from} {}|{label}| {to}", if solid { "-->" } else { "-.->" }),
            Language::Dot => {
                writeln!(self.out, "  {from} -> {to} [label=\"{label}\"{}];", if solid { "" } else { ", style=dashed" })
            }
            Language::GraphMl => {
                writeln!(self.out, "<edge source=\"{from}\" target=\"{to}\">{}</edge>", data("edge", columns, cells))
            }
        }
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        match self.language {
            Language::Mermaid => Ok(()),
            Language::Dot => writeln!(self.out, "}}"),
            Language::GraphMl => writeln!(self.out, "</graph>\n</graphml>"),
        }
    }
}
