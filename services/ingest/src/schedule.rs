//! Work that is queued by the clock. Every attending worker follows every schedule, and since a run's id is made from
//! its schedule and time, each time is queued once.

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use lineal_store::{RunStatus, Schedule, keys};
use serde::{Deserialize, Serialize};

use crate::{Action, Error, Request, Result, Worker};

/// What a schedule does to its scan, or with none to its project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Run,
    /// To a file with this ending.
    Export(String),
    Clear,
    /// Of a scan only. Its schedules go with it.
    Delete,
}

impl Task {
    pub fn of(schedule: &Schedule) -> Result<Self> {
        Ok(serde_json::from_str(&schedule.task)?)
    }

    fn action(self, scan: &str) -> Action {
        match self {
            Task::Run => Action::Scan(None),
            Task::Export(format) => Action::Export(format),
            Task::Clear if scan.is_empty() => Action::ClearProject,
            Task::Clear => Action::ClearScan,
            Task::Delete => Action::DeleteScan,
        }
    }
}

/// A cron pattern in a time zone.
pub struct Timing {
    cron: Cron,
    zone: TimeZone,
}

impl Timing {
    pub fn new(cron: &str, time_zone: &str) -> Result<Self> {
        let parser = CronParser::builder().seconds(Seconds::Optional).year(Year::Disallowed).build();
        let bad_cron =
            |error| Error::Failed(format!("{cron:?} is not a cron pattern such as \"30 2 * * MON-FRI\": {error}"));
        let bad_zone = |_| Error::Failed(format!("{time_zone:?} is not a time zone such as Europe/Berlin or UTC."));
        Ok(Self { cron: parser.parse(cron).map_err(bad_cron)?, zone: TimeZone::get(time_zone).map_err(bad_zone)? })
    }

    pub fn of(schedule: &Schedule) -> Result<Self> {
        Self::new(&schedule.cron, &schedule.time_zone)
    }

    /// The first of its times that is later than this one. Both are milliseconds since 1970.
    pub fn next_after(&self, time: i64) -> Option<i64> {
        let start = Timestamp::from_second(time.div_euclid(1000)).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_next_occurrence(&start, false).ok()?.timestamp().as_millisecond())
    }
}

pub(crate) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

impl Worker {
    /// Stores a schedule for a scan, or with an empty `scan` for the whole project.
    pub async fn schedule(
        &self,
        project: &str,
        scan: &str,
        task: Task,
        (cron, time_zone): (&str, &str),
        by: &str,
    ) -> Result<Schedule> {
        self.check_subject(project, scan, &Action::Recompute).await?;
        if task == Task::Delete && scan.is_empty() {
            return Err(Error::Failed("A schedule can delete a scan, not a project. Name the scan.".into()));
        }
        if task == Task::Run && !scan.is_empty() && !self.rerunnable_scans(project).await?.iter().any(|own| own == scan)
        {
            return Err(Error::Failed(format!(
                "The documents of {scan:?} are sent to lineal, so no worker can run it."
            )));
        }
        let never = || Error::Failed(format!("The time {cron:?} never comes."));
        let schedule = Schedule {
            id: keys::random_id(),
            project: project.into(),
            scan: scan.into(),
            task: serde_json::to_string(&task)?,
            cron: cron.into(),
            time_zone: time_zone.into(),
            next_at: Some(Timing::new(cron, time_zone)?.next_after(now()).ok_or_else(never)?),
            created_at: now(),
            created_by: by.into(),
        };
        self.store().create_schedule(&schedule).await?;
        Ok(schedule)
    }

    /// Queues what has come due. Times that were missed while no worker ran count as one.
    pub(crate) async fn follow_schedules(&self) -> Result<()> {
        let mut due = self.store().schedules(None).await?;
        due.retain(|one| self.looks_after(&one.project) && one.next_at.is_some_and(|time| time <= now()));
        // Of two that are due together, such as an export and a delete, the one made first goes first.
        due.sort_by_key(|one| (one.next_at, one.created_at));
        let mut outcome = Ok(());
        for schedule in due {
            outcome = outcome.and(self.follow(&schedule).await);
        }
        outcome
    }

    async fn follow(&self, schedule: &Schedule) -> Result<()> {
        let Schedule { id, project, .. } = schedule;
        let (task, next) = (Task::of(schedule)?, Timing::of(schedule)?.next_after(now()));
        let scans = match task {
            Task::Run if schedule.scan.is_empty() => self.rerunnable_scans(project).await?,
            _ => vec![schedule.scan.clone()],
        };
        let (asker, open) = (format!("schedule {id}"), self.store().open_runs(project).await?);
        for scan in scans {
            // Runs that take longer than their interval must not pile up.
            let mut queued = open.iter().filter(|run| run.status == RunStatus::Queued && run.scan == scan);
            if !queued.any(|run| run.started_by.as_ref() == Some(&asker)) {
                let run = format!("{:016x}", keys::of(&[id, &format!("{:?}", schedule.next_at), &scan]));
                self.submit_as(run, project, &scan, Request::from(task.clone().action(&scan)).by(&asker)).await?;
            }
        }
        Ok(self.store().advance_schedule(schedule, next).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(cron: &str, zone: &str, start: &str, count: usize) -> Vec<String> {
        let (timing, start) = (Timing::new(cron, zone).unwrap(), start.parse::<Timestamp>().unwrap().as_millisecond());
        let times = std::iter::successors(timing.next_after(start), |&time| timing.next_after(time));
        times.take(count).map(|time| Timestamp::from_millisecond(time).unwrap().to_string()).collect()
    }

    #[test]
    fn a_nightly_run_comes_once_on_each_night_that_the_clocks_change() {
        let spring = ["2026-03-28T01:30:00Z", "2026-03-29T01:00:00Z", "2026-03-30T00:30:00Z"];
        assert_eq!(times("30 2 * * *", "Europe/Berlin", "2026-03-28T00:00:00.5Z", 3), spring);
        let autumn = ["2026-10-25T00:30:00Z", "2026-10-26T01:30:00Z"];
        assert_eq!(times("30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", 2), autumn);
    }

    #[test]
    fn mistakes_are_named() {
        let message = |cron, zone| Timing::new(cron, zone).err().unwrap().to_string();
        assert!(message("61 * * * *", "UTC").contains("is not a cron pattern"));
        assert!(message("@daily", "Europe/Atlantis").contains("is not a time zone"));
        assert!(times("0 0 30 2 *", "UTC", "2026-01-01T00:00:00Z", 1).is_empty());
    }
}
