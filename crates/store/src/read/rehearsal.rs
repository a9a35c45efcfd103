//! Asks the usual questions before anybody does. A Neo4j that has just started takes a second or more to plan them.

use serde_json::json;

use super::lineage::{Direction, Question};
use super::{Page, Reader, Search};
use crate::Result;

/// Enough for the queries of a real answer to be run, and little enough to cost nothing.
const LIMIT: usize = 20;

impl Reader {
    /// Finds some member of the project by name, and walks both ways from it. The answers are dropped.
    pub async fn rehearse(&self) -> Result<()> {
        let Some(member) = self.nodes(self.rows(cypher!("read/any-member"), json!({})).await?).pop() else {
            return Ok(());
        };
        self.search(&Search { text: member.path.clone(), first: LIMIT, ..Search::default() }).await?;
        for direction in Direction::BOTH {
            self.lineage(&Question { limit: LIMIT, ..Question::new(&member.id, direction) }).await?;
        }
        self.members(member.parent.as_slice(), Page { offset: 0, first: LIMIT as u32 }).await?;
        self.systems().await.map(drop)
    }
}
