//! When scans are to run, and when they are overdue.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Result, Store, keys};

/// Work that is queued again and again. Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schedule {
    pub id: String,
    pub project: String,
    /// Empty for the whole project.
    pub scan: String,
    /// What to do, as the worker's JSON.
    pub task: String,
    pub cron: String,
    pub time_zone: String,
    /// `None` if its time never comes again.
    pub next_at: Option<i64>,
    pub created_at: i64,
    pub created_by: String,
}

impl Store {
    pub async fn create_schedule(&self, schedule: &Schedule) -> Result<()> {
        self.run(cypher!("write/schedule-create"), json!({"schedule": schedule})).await
    }

    /// Of one project, or of all.
    pub async fn schedules(&self, project: Option<&str>) -> Result<Vec<Schedule>> {
        self.records(cypher!("write/schedules"), json!({"project": project})).await
    }

    /// Says whether there was one.
    pub async fn delete_schedule(&self, project: &str, id: &str) -> Result<bool> {
        Ok(self.write::<u64>(cypher!("write/schedule-delete"), json!({"project": project, "id": id})).await? != [0])
    }

    /// Moves a schedule on to its next time, unless another worker has done so.
    pub async fn advance_schedule(&self, schedule: &Schedule, next: Option<i64>) -> Result<()> {
        let parameters = json!({"id": schedule.id, "due": schedule.next_at, "next": next});
        self.run(cypher!("write/schedule-advance"), parameters).await
    }

    /// Sets [`crate::Scan::max_age`], and says whether there is such a scan.
    pub async fn set_max_age(&self, project: &str, scan: &str, max_age: Option<i64>) -> Result<bool> {
        let parameters = json!({"key": keys::scan(project, scan), "maxAge": max_age});
        Ok(self.write::<u64>(cypher!("write/scan-max-age"), parameters).await? != [0])
    }
}
