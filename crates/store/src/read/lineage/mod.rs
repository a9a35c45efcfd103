//! Lineage and impact.
//!
//! Neo4j finds the part of the graph that an answer may need ([`subgraph`]), in one pruning search where it can.
//! The rules that a pattern cannot state are then applied to that part in memory: where a walk starts ([`start`]),
//! which edges it follows ([`walk`]), what stands for each element at the level asked for ([`lens`]), and how the
//! result is rolled up ([`assemble`]).

mod answer;
mod assemble;
mod context;
mod lens;
mod pairs;
mod question;
mod start;
mod subgraph;
mod summaries;
mod walk;

use std::sync::Arc;

use lineal_model::Level;

pub use self::answer::{Answer, Flow, Reach, Reached};
use self::assemble::Assembly;
pub use self::context::ContextCache;
use self::lens::Lens;
pub use self::pairs::{Ends, Pair, Pairs};
use self::question::Track;
pub use self::question::{Direction, Question, Wants};
use self::start::Start;
use self::subgraph::Subgraph;
pub use self::subgraph::traversals;
use self::walk::Walk;
use super::{Node, Reader};
use crate::Result;

impl Reader {
    /// `None` if the project has none of the subjects, or not the element that the question leads toward.
    pub async fn lineage(&self, question: &Question) -> Result<Option<Answer>> {
        let subjects: Vec<Arc<Node>> = self.elements(&question.subjects).await?.into_iter().map(Arc::new).collect();
        let goal = self.elements(question.toward.as_slice()).await?.pop();
        if subjects.is_empty() || goal.is_some() != question.toward.is_some() {
            return Ok(None);
        }
        let own = subjects.iter().map(|subject| &**subject).chain(&goal).map(|end| end.kind.level()).max();
        let own = own.unwrap_or(Level::Member);
        let level = if question.network { Level::Member } else { question.level.unwrap_or(own) };
        let mut answer = Box::pin(self.walk(question, &subjects, goal.as_ref(), level, own.max(level))).await?;
        // Parts are known only where members are, so an object's lineage among parts is filled out with `FEEDS`.
        if own <= Level::Object && level == Level::Part {
            answer.fill_out(Box::pin(self.walk(question, &subjects, goal.as_ref(), level, own)).await?);
        }
        Ok(Some(answer))
    }

    /// Walks the edges between elements of the level `finest`, and shows them at `level`.
    async fn walk(
        &self,
        question: &Question,
        subjects: &[Arc<Node>],
        goal: Option<&Node>,
        level: Level,
        finest: Level,
    ) -> Result<Answer> {
        let lens = Lens::new(question, subjects, level);
        let mut graph = Subgraph::new(self, question, finest, subjects);
        // Seeds count against the limit only where each is shown.
        let shown = graph.track(Direction::Upstream).seed_level() == Some(level);
        let start =
            Start::merged(&start::find(&mut graph, subjects).await?, if shown { question.limit } else { usize::MAX });
        let mut walks = Vec::new();
        for &direction in &question.directions {
            let mut walk = Walk::run(&mut graph, &lens, &start, direction, question).await?;
            goal.inspect(|goal| walk.keep_paths_to(&graph, goal));
            walks.push(walk);
        }
        graph.load_surroundings(question, walks.iter().flat_map(|walk| &walk.visits).map(|visit| &visit.node)).await?;
        Ok(Assembly::new(&graph, &lens, question).finish(&walks, subjects[0].clone()))
    }
}
