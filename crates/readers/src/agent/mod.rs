//! Scripts that create SQL Server Agent jobs: when each job runs, and what its steps run.

mod calls;
mod schedule;

use std::sync::{Arc, LazyLock};

use lineal_model::{
    Code, Connection, Document, Draft, EdgeType, Evidence, Fragment, Key, Kind, Platform, Snippet, Str, fold,
};
use lineal_sql::Embedded;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use self::calls::{Call, calls};
use crate::format::{Estate, Format, Reader, Sources, each};
use crate::ssis::Packages;

const UNKNOWN: Code =
    Code::warning("agent-step", "Script the job from the server, where its names and commands are plain text.");

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a constant")
}

static DEFINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)sp_add_job"));
static STARTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)sp_start_job|create_execution"));
/// The option of `dtexec` that names the package, and its value, which the designer quotes twice.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(?:^|\s)[/-](?:isserver|iss|file|f|sql|sq|dts|d)\s+(?:"\\"(.+?)\\""|\\?"+([^"]+?)\\?"|(\S+))"#)
});
/// The database and the query of `sqlcmd`.
static SQLCMD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\s[-/](?:d\s*"?([^\s"]+)|[Qq]\s*"([^"]+)")"#));

pub const FORMAT: Format = Format {
    name: "SQL Server Agent",
    extensions: &["sql", "tsql"],
    recognises: |_, text| DEFINES.is_match(text),
    archives: &[],
    unpack: |_| Ok(Vec::new()),
    load,
};

/// The element of a job, which is external unless some script defines it.
pub fn job<'f>(name: &str, out: &'f mut Fragment) -> &'f mut Draft {
    let agent = out.mention(Key::ROOT, Kind::Platform, FORMAT.name).key;
    out.mention(agent, Kind::Job, name)
}

/// The path of the package that a `dtexec` command line runs.
pub fn package_path(command: &str) -> Option<String> {
    Some(PACKAGE.captures(command)?.iter().skip(1).flatten().next()?.as_str().into())
}

/// Links the owner of some SQL to the jobs and the catalog's packages that it starts.
pub fn link_started(sql: &Embedded, document: &Document, packages: &Packages, out: &mut Fragment) {
    if !STARTS.is_match(sql.code.text()) {
        return;
    }
    for call in calls(&sql.code, &Default::default()) {
        let started = match call.name.as_str() {
            "sp_start_job" => call.text("job_name", 0).map(|name| (job(name, out).key, false)),
            "create_execution" => call.text("package_name", 2).map(|name| {
                let project = call.text("project_name", 1).unwrap_or_default();
                packages.resolve(&format!(r"\SSISDB\{project}\{name}"), document, out)
            }),
            _ => None,
        };
        if let Some((key, guessed)) = started {
            out.link(sql.owner, EdgeType::Runs, key, Evidence::new(sql.owner, call.place).guessed(guessed));
        }
    }
}

struct Scripts<'a>(Vec<(&'a Document, Arc<Vec<Call>>)>);

fn load<'a>(sources: &Sources<'a>, documents: Vec<&'a Document>) -> Box<dyn Reader + 'a> {
    let mappings = &sources.options.mappings;
    let read = |document: &'a Document| {
        (document, sources.cache.get(document, &mappings.values, || calls(&Snippet::of(document), mappings)))
    };
    Box::new(Scripts(documents.into_par_iter().map(read).collect()))
}

impl Reader for Scripts<'_> {
    fn bind(&self, estate: &mut Estate) -> Vec<Fragment> {
        let estate = &*estate;
        let read = |(document, calls): &(&Document, Arc<Vec<Call>>), out: &mut Fragment| {
            let (jobs, schedules, steps) = Default::default();
            let mut script = Script { document, estate, out, jobs, schedules, steps };
            calls.iter().for_each(|call| script.call(call));
        };
        each(&self.0, |script| script.0, read).1
    }
}

struct Script<'a> {
    document: &'a Document,
    estate: &'a Estate<'a>,
    out: &'a mut Fragment,
    /// Jobs by the variable that holds their id.
    jobs: FxHashMap<Str, Key>,
    /// Shared schedules in words, by folded name and by the variable that holds their id.
    schedules: FxHashMap<Str, String>,
    /// How many steps each job has so far.
    steps: FxHashMap<Key, usize>,
}

impl Script<'_> {
    fn call(&mut self, call: &Call) {
        match call.name.as_str() {
            "sp_add_job" => self.add_job(call),
            "sp_add_jobstep" => self.add_step(call),
            "sp_add_jobschedule" => self.add_schedule(call, schedule::describe(call, 3)),
            "sp_add_schedule" => {
                let names = call
                    .text("schedule_name", 0)
                    .map(fold)
                    .into_iter()
                    .chain(call.variable("schedule_id", 14).cloned());
                self.schedules.extend(names.map(|name| (name, schedule::describe(call, 1))));
            }
            "sp_attach_schedule" => {
                let name = call.text("schedule_name", 3).map(fold).or_else(|| call.variable("schedule_id", 2).cloned());
                if let Some(words) = name.and_then(|name| self.schedules.get(&name)) {
                    self.add_schedule(call, words.clone());
                }
            }
            _ => {}
        }
    }

    fn add_job(&mut self, call: &Call) {
        let variable = call.variable("job_id", 15).cloned().unwrap_or_default();
        let Some(name) = call.text("job_name", 0) else {
            self.jobs.remove(&variable);
            return;
        };
        let agent = self.out.define(Key::ROOT, Kind::Platform, FORMAT.name).key;
        let draft = self.out.define(agent, Kind::Job, name).at(call.place);
        let description = call.text("description", 2).filter(|&text| text != "No description available.");
        draft.detail("description", description.unwrap_or_default());
        draft.detail("disabled", if call.text("enabled", 1) == Some("0") { "true" } else { "" });
        self.jobs.insert(variable, draft.key);
    }

    /// The job that a call is about.
    fn job(&mut self, call: &Call) -> Option<Key> {
        let by_id = call.variable("job_id", 0).and_then(|variable| self.jobs.get(variable).copied());
        by_id.or_else(|| Some(job(call.text("job_name", 1)?, self.out).key))
    }

    fn add_schedule(&mut self, call: &Call, words: String) {
        if let Some(draft) = self.job(call).and_then(|job| self.out.element(job)) {
            let earlier = draft.details.iter().find(|(name, _)| name == "schedule");
            draft.detail("schedule", earlier.map_or(words.clone(), |(_, earlier)| format!("{earlier}; {words}")));
        }
    }

    fn add_step(&mut self, call: &Call) {
        let Some(job) = self.job(call) else {
            return self.out.report(UNKNOWN.at(call.place, "The job of this step is only known when the script runs."));
        };
        let count = self.steps.entry(job).or_default();
        *count += 1;
        let name = call.text("step_name", 3).map_or_else(|| format!("Step {count}"), String::from);
        let (subsystem, command) = (call.text("subsystem", 4).unwrap_or("TSQL"), call.code("command", 5));
        let draft = self.out.define(job, Kind::Step, &name).at(call.place).position(*count - 1);
        let step = draft.detail("type", subsystem).detail("command", command.map_or("", Snippet::text)).key;
        let Some(command) = command else {
            let message = format!("The command of the step {name} is only known when the script runs.");
            return self.out.report(UNKNOWN.at(call.place, message).about(step));
        };
        let folded = fold(command.text());
        match fold(subsystem).as_str() {
            "tsql" => self.run_sql(step, command.clone(), call.text("database_name", 13)),
            "ssis" => self.run_package(step, command),
            _ if folded.contains("dtexec") => self.run_package(step, command),
            "cmdexec" if folded.contains("sqlcmd") => {
                let option = |group| SQLCMD.captures_iter(command.text()).find_map(|found| found.get(group));
                if let Some(query) = option(2) {
                    self.run_sql(step, command.slice(query.range()), option(1).map(|name| name.as_str()));
                }
            }
            _ => {}
        }
    }

    fn run_sql(&mut self, step: Key, code: Snippet, database: Option<&str>) {
        let embedded = Embedded::new(code, Connection::new(Platform::TSql, None, database), step);
        link_started(&embedded, self.document, &self.estate.packages, self.out);
        self.estate.catalog.run(&embedded, self.out);
    }

    fn run_package(&mut self, step: Key, command: &Snippet) {
        let Some(path) = package_path(command.text()) else {
            return self.out.report(UNKNOWN.at(command.whole(), "This command names no package.").about(step));
        };
        let (package, guessed) = self.estate.packages.resolve(&path, self.document, self.out);
        self.out.link(step, EdgeType::Runs, package, Evidence::new(step, command.whole()).guessed(guessed));
    }
}
