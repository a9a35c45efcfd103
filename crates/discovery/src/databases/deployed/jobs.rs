//! Agent jobs, as the scripts that would create them.

use std::fmt::Write;

use lineal_readers::crawl::path_step;
use lineal_readers::mask;
use rustc_hash::FxHashMap;

use crate::databases::Error;
use crate::databases::catalog::Crawler;
use crate::databases::dialect::literal;

const JOBS: &str = include_str!("../queries/sqlserver/jobs.sql");
const STEPS: &str = include_str!("../queries/sqlserver/job_steps.sql");
const SCHEDULES: &str = include_str!("../queries/sqlserver/job_schedules.sql");

/// The arguments that the columns of each query stand for, after the job's name.
const JOB: [&str; 2] = ["enabled", "description"];
const STEP: [&str; 4] = ["step_name", "subsystem", "command", "database_name"];
const SCHEDULE: [&str; 12] = [
    "name",
    "enabled",
    "freq_type",
    "freq_interval",
    "freq_subday_type",
    "freq_subday_interval",
    "freq_relative_interval",
    "freq_recurrence_factor",
    "active_start_date",
    "active_end_date",
    "active_start_time",
    "active_end_time",
];

fn call(procedure: &str, arguments: &[&str], row: &[String]) -> String {
    let mut call = format!("EXEC msdb.dbo.{procedure} @job_name = {}", literal(&row[0]));
    for (&argument, value) in arguments.iter().zip(&row[1..]).filter(|(_, value)| !value.is_empty()) {
        // A secret is easier to tell before the quotes around it are doubled.
        let path = if row.get(2).is_some_and(|subsystem| subsystem == "TSQL") { ".sql" } else { "" };
        let _ = write!(call, ",\n    @{argument} = {}", literal(&mask(path, value)));
    }
    call + ";\nGO\n"
}

impl Crawler<'_> {
    pub(super) async fn jobs(&mut self, database: &str) -> Result<(), Error> {
        let mut scripts: FxHashMap<String, String> = FxHashMap::default();
        for row in self.session.texts::<3>(JOBS).await? {
            scripts.insert(row[0].clone(), call("sp_add_job", &JOB, &row));
        }
        for row in self.session.texts::<5>(STEPS).await? {
            scripts.entry(row[0].clone()).and_modify(|script| *script += &call("sp_add_jobstep", &STEP, &row));
        }
        for row in self.session.texts::<13>(SCHEDULES).await? {
            scripts.entry(row[0].clone()).and_modify(|script| *script += &call("sp_add_jobschedule", &SCHEDULE, &row));
        }
        for (name, script) in scripts {
            if self.wants(&[database, &name]) {
                self.add(&format!("{database}/{}.sql", path_step(&name)), &script);
            }
        }
        Ok(())
    }
}
