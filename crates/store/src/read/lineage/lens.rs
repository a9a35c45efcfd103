//! What stands for a stored element in an answer: itself, something that holds it, or nothing.

use std::sync::Arc;

use lineal_model::{Kind, Level};
use rustc_hash::FxHashSet;

use super::Question;
use super::subgraph::Subgraph;
use crate::read::Node;

pub(super) struct Lens<'a> {
    pub level: Level,
    question: &'a Question,
    subjects: FxHashSet<i64>,
}

impl<'a> Lens<'a> {
    pub fn new(question: &'a Question, subjects: &[Arc<Node>], level: Level) -> Self {
        Self { level, question, subjects: subjects.iter().map(|subject| subject.key).collect() }
    }

    /// The element, or the nearest that holds it, at `level` or above. A system counts as the outermost one, and a
    /// hidden part as its object.
    pub fn rolled_up<'g>(&self, graph: &'g Subgraph, node: &'g Arc<Node>, level: Level) -> &'g Arc<Node> {
        let fits = |above: &&Arc<Node>| match above.kind.level() {
            Level::System => level != Level::System || above.parent.is_none(),
            Level::Part => level == Level::Member || (level == Level::Part && !self.hides(above.kind)),
            own => own <= level,
        };
        graph.ancestry(node).find(fits).unwrap_or(node)
    }

    /// The element that shows `node` on a path, or none if the path is bridged across it. The inside of a process is
    /// never shown as that process, which would join all that it reads to all that it writes, unless the path ends there.
    pub fn face<'g>(&self, graph: &'g Subgraph, node: &'g Arc<Node>, ends: bool) -> Option<&'g Arc<Node>> {
        let face = self.rolled_up(graph, node, self.level);
        let through_process = !ends
            && face.key != node.key
            && face.kind.level() <= Level::Object
            && graph.object_of(node).is_some_and(|object| object.kind.is_process());
        ((!through_process && self.shows(graph, node, face)) || self.is_subject(graph, node)).then_some(face)
    }

    /// The element that lists a process, caller or linker beside the path, if the filters let it be seen.
    pub fn listed<'g>(&self, graph: &'g Subgraph, node: &'g Arc<Node>) -> Option<&'g Arc<Node>> {
        let object = graph.object_of(node).unwrap_or(node);
        let face = self.rolled_up(graph, object, self.level);
        (self.shows(graph, object, face) || self.is_subject(graph, object)).then_some(face)
    }

    /// A subject, and all that it holds, is never hidden.
    fn is_subject(&self, graph: &Subgraph, node: &Arc<Node>) -> bool {
        graph.ancestry(node).any(|above| self.subjects.contains(&above.key))
    }

    fn hides(&self, kind: Kind) -> bool {
        self.question.hidden.contains(&kind)
    }

    fn shows(&self, graph: &Subgraph, node: &Arc<Node>, face: &Arc<Node>) -> bool {
        self.admits_kind(graph, face) && self.admits_place(graph, node)
    }

    /// Hiding a kind of object or part hides its members too.
    fn admits_kind(&self, graph: &Subgraph, face: &Arc<Node>) -> bool {
        if self.question.hidden.is_empty() {
            return true;
        }
        let decides = |above: &&Arc<Node>| above.kind.level() <= Level::Object || self.hides(above.kind);
        let mut deciding = graph.ancestry(face).filter(decides);
        let first = deciding.next();
        let hidden_part = first.is_some_and(|first| self.level == Level::Part && first.kind.level() == Level::Part);
        if hidden_part { deciding.find(|above| above.kind.level() <= Level::Object) } else { first }
            .is_none_or(|above| !self.hides(above.kind))
    }

    /// What is defined nowhere belongs to every scan and folder that uses it.
    fn admits_place(&self, graph: &Subgraph, node: &Arc<Node>) -> bool {
        let Question { scan, folder, .. } = self.question;
        if scan.is_none() && folder.is_none() {
            return true;
        }
        let facts = &graph.object_of(node).unwrap_or(node).facts;
        let folder = folder.as_deref().unwrap_or_default().trim_matches('/');
        facts.external
            || facts.location.as_ref().is_none_or(|at| {
                let rest = at.file.strip_prefix(folder);
                scan.as_ref().is_none_or(|scan| at.scan == scan)
                    && rest.is_some_and(|rest| folder.is_empty() || rest.is_empty() || rest.starts_with('/'))
            })
    }
}
