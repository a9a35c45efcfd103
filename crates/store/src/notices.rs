//! A record of what the webhook was told, so that several workers tell it once and a restart forgets nothing.

use serde_json::json;

use crate::{Result, Run, Store, keys};

const DAY: i64 = 24 * 60 * 60 * 1000;
/// With the pause doubling, the last try comes about two hours after the first.
const TRIES: u32 = 10;
const FIRST_PAUSE: i64 = 15_000;

impl Store {
    /// The runs of all projects that failed or were refused in the last three hours.
    pub async fn unsuccessful_runs(&self) -> Result<Vec<Run>> {
        self.records(cypher!("write/runs-unsuccessful"), json!({"window": DAY / 8})).await
    }

    /// Whether the caller is to send the notice with this id now. Unless it is settled, it comes due again.
    pub async fn claim_notice(&self, project: &str, id: &str) -> Result<bool> {
        let parameters = json!({"project": project, "key": keys::of(&[id]), "tries": TRIES, "pause": FIRST_PAUSE});
        Ok(!self.write::<u32>(cypher!("write/notice-claim"), parameters).await?.is_empty())
    }

    /// Notes that the notice has arrived. That is remembered for 30 days.
    pub async fn settle_notice(&self, id: &str) -> Result<()> {
        self.run(cypher!("write/notice-settle"), json!({"key": keys::of(&[id]), "memory": 30 * DAY})).await
    }
}
