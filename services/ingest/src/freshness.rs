//! Whether a project's answers can be trusted to be current.

use lineal_store::{RunStatus, Scan, Schedule};

use crate::schedule::now;
use crate::{Definition, Result, Task, Timing, Worker};

/// How long after its time a scheduled run must have succeeded.
const GRACE_MS: i64 = 60 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Fresh,
    Failed,
    Refused,
    Overdue,
}

pub struct Freshness {
    pub scan: Scan,
    pub state: State,
    /// When it becomes overdue, if a schedule or a greatest age says so.
    pub deadline: Option<i64>,
}

impl Freshness {
    fn new(scan: Scan, schedules: &[Schedule], now: i64) -> Self {
        let rerun = Definition::of(&scan).is_ok_and(|definition| definition.source.can_be_rerun());
        let own = schedules.iter().filter(|one| rerun && (one.scan.is_empty() || one.scan == scan.name));
        let scheduled = own.filter(|one| matches!(Task::of(one), Ok(Task::Run))).filter_map(|one| {
            let since = scan.succeeded_at.unwrap_or_default().max(one.created_at);
            Some(Timing::of(one).ok()?.next_after(since)? + GRACE_MS)
        });
        let deadline = scheduled.chain(scan.succeeded_at.zip(scan.max_age).map(|(time, age)| time + age)).min();
        let state = match scan.failure {
            Some(RunStatus::Refused) => State::Refused,
            Some(_) => State::Failed,
            None if deadline.is_some_and(|deadline| deadline < now) => State::Overdue,
            None => State::Fresh,
        };
        Self { scan, state, deadline }
    }

    /// What is wrong, as a sentence.
    pub fn message(&self) -> Option<String> {
        let time = |time| jiff::Timestamp::from_millisecond(time).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC");
        match self.state {
            State::Fresh => None,
            State::Overdue => {
                self.deadline.map(|deadline| format!("A run should have succeeded by {}.", time(deadline)))
            }
            State::Failed | State::Refused => self.scan.failure_message.clone(),
        }
    }
}

impl Worker {
    /// Of each of the project's scans, by name.
    pub async fn freshness(&self, project: &str) -> Result<Vec<Freshness>> {
        let (scans, schedules) = tokio::try_join!(self.store().scans(project), self.store().schedules(Some(project)))?;
        Ok(scans.into_iter().map(|scan| Freshness::new(scan, &schedules, now())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    const HOUR: i64 = 60 * 60 * 1000;

    #[test]
    fn a_scan_is_overdue_an_hour_after_its_schedule_or_at_its_greatest_age() {
        let nightly = [Schedule {
            task: "\"run\"".into(),
            cron: "0 2 * * *".into(),
            time_zone: "UTC".into(),
            ..Schedule::default()
        }];
        let scan = |definition: Definition, max_age| Scan {
            definition: serde_json::to_string(&definition).unwrap(),
            succeeded_at: Some(3 * HOUR),
            max_age,
            ..Scan::default()
        };
        let (folder, upload) = (scan(Definition::folder("sql"), None), scan(Source::Upload.into(), Some(40 * HOUR)));
        let state = |scan: &Scan, now| Freshness::new(scan.clone(), &nightly, now).state;
        assert_eq!([state(&folder, 27 * HOUR), state(&folder, 27 * HOUR + 1)], [State::Fresh, State::Overdue]);
        assert_eq!([state(&upload, 43 * HOUR), state(&upload, 43 * HOUR + 1)], [State::Fresh, State::Overdue]);
        assert_eq!(Freshness::new(folder, &[], 1_000 * HOUR).state, State::Fresh);
    }
}
