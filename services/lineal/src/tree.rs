//! A lineage answer, drawn as a tree or listed as rows.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::api::{Element, Location};
use crate::output::plain;

/// Past this depth a line gives its depth as a number, since the indent of a long chain would fill any screen.
const DEEPEST_INDENT: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upstream,
    Downstream,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    subject: Element,
    elements: Vec<Reached>,
    edges: Vec<Edge>,
    containers: Vec<Element>,
    truncated: bool,
    pub truncation: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reached {
    id: String,
    name: String,
    kind: String,
    path: String,
    external: bool,
    reach: String,
    distance: u32,
    row_impact: bool,
}

#[derive(Serialize, Deserialize)]
struct Edge {
    from: String,
    to: String,
    r#type: String,
    role: Option<String>,
    inferred: bool,
    #[serde(default)]
    manual: bool,
    via: Option<String>,
    process: Option<String>,
    location: Option<Location>,
}

impl Reached {
    /// Code that moves the data, and what calls or links to it, are listed after the tree.
    fn is_on_path(&self) -> bool {
        !matches!(self.reach.as_str(), "PROCESS" | "CALLER" | "LINKER")
    }

    fn label(&self) -> String {
        let marks = [(true, self.kind.as_str()), (self.external, "external"), (self.row_impact, "rows only")];
        let marks: Vec<&str> = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        format!("{} ({})", plain(&self.path), marks.join(", "))
    }
}

type Index<'a> = HashMap<&'a str, &'a Reached>;
/// For each element, its steps away from the subject.
type Steps<'a> = HashMap<&'a str, Vec<(&'a Reached, &'a Edge)>>;

impl Answer {
    /// Each element is opened once, at a place nearest to the subject, so cycles end and diamonds do not multiply.
    pub fn draw(&self, direction: Direction, out: &mut impl Write) -> io::Result<()> {
        let index: Index = self.elements.iter().map(|element| (element.id.as_str(), element)).collect();
        let steps = self.steps(direction, &index);
        let mut tree = Tree { index: &index, steps: &steps, opened: HashSet::new() };
        if !steps.contains_key(self.subject.id.as_str()) {
            writeln!(out, "{} ({})", plain(&self.subject.path), self.subject.kind)?;
        }
        // Elements come nearest first: the subject or its members, then whatever no tree so far has opened.
        for root in self.elements.iter().filter(|element| steps.contains_key(element.id.as_str())) {
            tree.draw(root, out)?;
        }
        if steps.is_empty() {
            writeln!(out, "Nothing is {}.", if direction == Direction::Upstream { "upstream" } else { "downstream" })?;
        }
        for (reach, title) in [("PROCESS", "Moved by"), ("CALLER", "Run by"), ("LINKER", "Linked from")] {
            let mut listed = self.elements.iter().filter(|element| element.reach == reach).peekable();
            if listed.peek().is_some() {
                writeln!(out, "\n{title}:")?;
                listed.try_for_each(|element| writeln!(out, "  {}", element.label()))?;
            }
        }
        Ok(())
    }

    fn steps<'a>(&'a self, direction: Direction, index: &Index<'a>) -> Steps<'a> {
        let mut steps = Steps::new();
        for edge in &self.edges {
            let (Some(&from), Some(&to)) = (index.get(edge.from.as_str()), index.get(edge.to.as_str())) else {
                continue;
            };
            // An edge that carries no flow may point either way, so it leads away from the subject.
            let forwards = match edge.r#type.as_str() {
                "DERIVES" | "INFLUENCES" | "FEEDS" => direction == Direction::Downstream,
                _ => from.distance <= to.distance,
            };
            let (near, far) = if forwards { (from, to) } else { (to, from) };
            if near.is_on_path() && far.is_on_path() {
                steps.entry(near.id.as_str()).or_default().push((far, edge));
            }
        }
        steps.values_mut().for_each(|own| own.sort_by_key(|&(far, _)| &far.path));
        steps
    }

    /// One row for each edge, under [`crate::output::EDGE_COLUMNS`].
    pub fn rows(&self) -> impl Iterator<Item = [String; 9]> {
        let reached = self.elements.iter().map(|element| (element.id.as_str(), (&element.path, &element.kind)));
        let containers = self.containers.iter().map(|element| (element.id.as_str(), (&element.path, &element.kind)));
        let known: HashMap<_, _> = reached.chain(containers).collect();
        self.edges.iter().map(move |edge| {
            let path = |id: &str| known.get(id).map_or(id, |(path, _)| path).to_owned();
            let kind = |id: &str| known.get(id).map_or("", |(_, kind)| kind).to_owned();
            [
                path(&edge.from),
                kind(&edge.from),
                path(&edge.to),
                kind(&edge.to),
                edge.r#type.clone(),
                edge.role.as_deref().unwrap_or_default().to_lowercase(),
                edge.via.as_deref().map(path).unwrap_or_default(),
                edge.location.as_ref().map(|at| at.file.clone()).unwrap_or_default(),
                edge.location.as_ref().map(|at| at.line.to_string()).unwrap_or_default(),
            ]
        })
    }
}

struct Tree<'a> {
    index: &'a Index<'a>,
    steps: &'a Steps<'a>,
    opened: HashSet<&'a str>,
}

impl<'a> Tree<'a> {
    /// Keeps its own stack, since a chain can be thousands of steps long.
    fn draw(&mut self, root: &'a Reached, out: &mut impl Write) -> io::Result<()> {
        if !self.opened.insert(&root.id) {
            return Ok(());
        }
        writeln!(out, "{}", root.label())?;
        let mut stack = vec![(root, self.steps[root.id.as_str()].iter())];
        while let Some((near, rest)) = stack.last_mut() {
            let Some(&(far, edge)) = rest.next() else {
                stack.pop();
                continue;
            };
            let (nearest, last) = (far.distance >= near.distance, rest.len() == 0);
            for (_, rest) in stack[..stack.len() - 1].iter().take(DEEPEST_INDENT) {
                write!(out, "{}", if rest.len() == 0 { "   " } else { "│  " })?;
            }
            write!(out, "{}", if last { "└─ " } else { "├─ " })?;
            if stack.len() > DEEPEST_INDENT + 1 {
                write!(out, "[{}] ", stack.len())?;
            }
            write!(out, "{}  {}", far.label(), self.evidence(edge))?;
            match self.steps.get(far.id.as_str()) {
                Some(_) if self.opened.contains(far.id.as_str()) => write!(out, "  (see above)")?,
                Some(_) if !nearest => write!(out, "  (see below)")?,
                Some(further) => {
                    self.opened.insert(&far.id);
                    stack.push((far, further.iter()));
                }
                None => {}
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Such as `aggregation in dbo.LoadSales at load.sql:12`.
    fn evidence(&self, edge: &Edge) -> String {
        let mut words = edge.role.as_ref().unwrap_or(&edge.r#type).to_lowercase().replace('_', " ");
        if let Some(process) =
            edge.process.as_deref().and_then(|id| self.index.get(id)).filter(|it| it.kind != "script")
        {
            words += &format!(" in {}", process.path);
        }
        if let Some(location) = &edge.location {
            words += &format!(" at {location}");
        }
        if edge.inferred {
            words += " (inferred)";
        }
        if edge.manual {
            words += " (manual)";
        }
        plain(&words).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Draws what is downstream of the first of `elements`, each a name and its distance.
    fn draw(elements: &[(String, u32)], edges: &[(String, String)]) -> String {
        let element = |(name, distance): &(String, u32)| {
            json!({"id": name, "name": name, "path": name, "kind": "table", "external": false, "rowImpact": false,
                   "distance": distance, "reach": if *distance == 0 { "SUBJECT" } else { "DOWNSTREAM" }})
        };
        let edge = |(from, to): &(String, String)| json!({"from": from, "to": to, "type": "FEEDS", "inferred": false});
        let answer = json!({
            "subject": element(&elements[0]),
            "elements": elements.iter().map(element).collect::<Vec<_>>(),
            "edges": edges.iter().map(edge).collect::<Vec<_>>(),
            "containers": [],
            "truncated": false,
        });
        let mut out = Vec::new();
        serde_json::from_value::<Answer>(answer).unwrap().draw(Direction::Downstream, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_diamond_and_a_cycle_are_opened_once() {
        let elements = [("a", 0), ("b", 1), ("c", 1), ("d", 2)].map(|(name, distance)| (name.into(), distance));
        let edges = ["ab", "ac", "bd", "cd", "da"].map(|edge| (edge[..1].into(), edge[1..].into()));
        let expected = "\
a (table)
├─ b (table)  feeds
│  └─ d (table)  feeds
│     └─ a (table)  feeds  (see above)
└─ c (table)  feeds
   └─ d (table)  feeds  (see above)
";
        assert_eq!(draw(&elements, &edges), expected);
    }

    #[test]
    fn a_long_chain_keeps_short_lines() {
        let elements: Vec<_> = (0..5_000).map(|step| (format!("t{step}"), step)).collect();
        let edges: Vec<_> = elements.windows(2).map(|pair| (pair[0].0.clone(), pair[1].0.clone())).collect();
        let drawn = draw(&elements, &edges);
        assert_eq!(drawn.lines().count(), 5_000);
        assert!(drawn.lines().all(|line| line.chars().count() < 130));
        assert!(drawn.ends_with("[4999] t4999 (table)  feeds\n"));
    }

    #[test]
    fn a_subject_alone_says_so() {
        assert_eq!(draw(&[("a\u{1b}[2J".into(), 0)], &[]), "a\\u{1b}[2J (table)\nNothing is downstream.\n");
    }
}
