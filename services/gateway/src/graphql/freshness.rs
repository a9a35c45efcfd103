//! When a project's scans last succeeded. Ask for it beside any other field.

use async_graphql::{Context, Enum, Object, SimpleObject};

use super::scans::timestamp;
use super::session::Access;
use crate::access::Role;
use crate::error::Result;

const MINUTE_MS: i64 = 60_000;

/// Whether a scan is current.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "lineal_ingest::State")]
enum FreshnessState {
    /// Its last run succeeded, and the next is not late.
    Fresh,
    /// Its last run failed.
    Failed,
    /// Its last run would have removed most of it, and was refused.
    Refused,
    /// No run has succeeded within an hour of its scheduled time, or within its greatest age.
    Overdue,
}

/// How current one scan is.
#[derive(SimpleObject)]
struct ScanFreshness {
    /// The scan's name.
    name: String,
    /// Whether it is current.
    state: FreshnessState,
    /// What is wrong, unless it is fresh.
    message: Option<String>,
    /// When a run of it last succeeded.
    succeeded_at: Option<String>,
    /// The version of the files that were last uploaded, such as a git commit.
    commit: Option<String>,
    /// When it becomes overdue. Null with no schedule and no greatest age.
    due_at: Option<String>,
    /// What `setScanMaxAge` stored.
    max_age_minutes: Option<i64>,
}

/// How current a project's answers are.
#[derive(SimpleObject)]
struct Freshness {
    /// Every scan has succeeded since this time.
    succeeded_at: Option<String>,
    /// Some scan is not fresh.
    stale: bool,
    /// By name.
    scans: Vec<ScanFreshness>,
}

#[derive(Default)]
pub struct FreshnessQuery;

#[Object]
impl FreshnessQuery {
    /// When a project's scans last succeeded, and which of them failed, were refused or are overdue.
    async fn freshness(&self, ctx: &Context<'_>, project: Option<String>) -> Result<Freshness> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let all = ctx.session().gateway.worker.freshness(&scope.name).await?;
        let succeeded_at = all.iter().filter_map(|one| one.scan.succeeded_at).min().and_then(timestamp);
        let describe = |one: lineal_ingest::Freshness| ScanFreshness {
            message: one.message(),
            name: one.scan.name,
            state: one.state.into(),
            succeeded_at: one.scan.succeeded_at.and_then(timestamp),
            commit: one.scan.commit,
            due_at: one.deadline.and_then(timestamp),
            max_age_minutes: one.scan.max_age.map(|age| age / MINUTE_MS),
        };
        let scans: Vec<ScanFreshness> = all.into_iter().map(describe).collect();
        Ok(Freshness { succeeded_at, stale: scans.iter().any(|scan| scan.state != FreshnessState::Fresh), scans })
    }
}

#[derive(Default)]
pub struct FreshnessMutation;

#[Object]
impl FreshnessMutation {
    /// Makes a scan overdue this long after each success, or with null no longer. It is for scans that have no
    /// schedule, such as uploads from CI.
    async fn set_scan_max_age(
        &self,
        ctx: &Context<'_>,
        name: String,
        minutes: Option<u32>,
        project: Option<String>,
    ) -> Result<bool> {
        let scope = ctx.project(project.as_deref(), Role::Administrator)?;
        let age = minutes.map(|minutes| i64::from(minutes) * MINUTE_MS);
        match ctx.session().gateway.store.set_max_age(&scope.name, &name, age).await? {
            true => Ok(true),
            false => Err(lineal_ingest::Error::NoScan(name).into()),
        }
    }
}
