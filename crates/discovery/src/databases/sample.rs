//! Profiles of tables. A large table is sampled by its server, so that only the sample crosses the network.

use std::ops::ControlFlow;
use std::time::Duration;

use lineal_model::Platform;

use super::dialect::{Dialect, quote};
use super::{Error, Session};
use crate::{DateOrder, Exact, Profile, Profiler, Sample, Sampling, Settings, Value, spelling};

/// A table that the server's statistics put above this many rows is not counted.
const COUNT_LIMIT: f64 = 5e6;
/// A sample grows no larger, unless `above_rows` is.
const SAMPLE_LIMIT: f64 = 1e6;

#[derive(Clone, Debug)]
pub struct Table {
    /// Its key in [`lineal_readers::crawl::Assets`].
    pub asset: String,
    /// Dotted, for people.
    pub name: String,
    /// Changes when its rows or columns do. There is none where the server does not tell.
    pub fingerprint: Option<String>,
    /// Its name, quoted.
    pub(super) source: String,
    pub(super) estimate: Option<f64>,
    /// Those that the user may read.
    pub(super) columns: Vec<(String, Family)>,
}

/// How the cells of a column are fetched and read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Truth,
    Number,
    Money,
    Time,
    Text,
    /// Has no figures, and is not fetched.
    Binary,
}

impl Family {
    pub fn of(platform: Platform, data_type: &str) -> Self {
        let data_type = data_type.to_lowercase();
        let word = data_type.split(['(', ' ']).next().unwrap_or_default();
        match (word, platform) {
            _ if data_type.ends_with(']') => Self::Text,
            ("timestamp" | "rowversion", Platform::TSql) | ("bit", Platform::MySql) => Self::Binary,
            ("bool" | "boolean", _) | ("bit", Platform::TSql) => Self::Truth,
            ("money", Platform::Postgres) => Self::Money,
            ("int" | "integer" | "tinyint" | "smallint" | "mediumint" | "bigint" | "int2" | "int4" | "int8", _)
            | ("decimal" | "numeric" | "number" | "real" | "float" | "double" | "money" | "smallmoney" | "year", _)
            | ("" | "num" | "any", Platform::Sqlite) => Self::Number,
            ("date" | "smalldatetime", _) => Self::Time,
            _ if word.starts_with("datetime") || word.starts_with("timestamp") => Self::Time,
            ("bytea" | "image" | "raw" | "geography" | "raster" | "vector", _) => Self::Binary,
            _ if ["blob", "binary"].iter().any(|end| word.ends_with(end)) || word.starts_with("geom") => Self::Binary,
            (_, Platform::MySql) if ["point", "linestring", "polygon"].iter().any(|end| word.ends_with(end)) => {
                Self::Binary
            }
            _ => Self::Text,
        }
    }

    fn fetched(self, platform: Platform, name: &str) -> String {
        let name = quote(platform, name);
        match (self, platform) {
            (Self::Money, _) => format!("CAST({name} AS numeric)"),
            (Self::Time, Platform::TSql) => format!("CONVERT(varchar(40), {name}, 126)"),
            (Self::Text, Platform::TSql) => format!("CAST({name} AS nvarchar(max))"),
            _ => name,
        }
    }

    fn read(self, platform: Platform, text: &str) -> Value<&str> {
        let number = || text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::number)).ok();
        let read = match self {
            Self::Text | Self::Binary => return Value::text(text),
            Self::Truth if matches!(text, "t" | "1" | "true") => Some(Value::Bool(true)),
            Self::Truth if matches!(text, "f" | "0" | "false") => Some(Value::Bool(false)),
            Self::Truth => None,
            Self::Number | Self::Money => number(),
            Self::Time => spelling::time(text, DateOrder::Dmy),
        };
        match read {
            Some(value) if !value.is_null() => value,
            // SQLite lets any column hold anything.
            _ if platform == Platform::Sqlite => number().unwrap_or(Value::text(text)),
            // NaN, `infinity` or `0000-00-00`, which the profiler counts as invalid.
            _ => Value::Float(f64::INFINITY),
        }
    }
}

/// How many of a table's rows are read: the first `above_rows` count in full, and the rest by `percent`.
fn sample_size(rows: f64, Sampling { above_rows, percent, .. }: Sampling) -> f64 {
    let above = above_rows as f64;
    match percent {
        100.. => rows,
        _ => (above + (rows - above) * f64::from(percent) / 100.0).min(above.max(SAMPLE_LIMIT)).max(1.0).min(rows),
    }
}

impl Table {
    pub(super) async fn profile(
        &self,
        session: &mut dyn Session,
        settings: &Settings,
        timeout: Duration,
    ) -> Result<Profile, Error> {
        let time_limit = Dialect::of(session.platform()).time_limit;
        if let Some(statement) = time_limit {
            session.run(&statement(timeout)).await?;
        }
        let estimate = self.estimate.filter(|&rows| rows > COUNT_LIMIT);
        let mut profile = self.draw(session, settings, estimate).await?;
        // Statistics can date from before most rows were deleted, and then the sample is too small.
        if estimate.is_some_and(|rows| profile.sample.is_some() && (profile.rows as f64) < rows / 2.0) {
            profile = self.draw(session, settings, None).await?;
        }
        if let Some(statement) = time_limit {
            session.run(&statement(super::CRAWL_LIMIT)).await?;
        }
        Ok(profile)
    }

    async fn draw(
        &self,
        session: &mut dyn Session,
        settings: &Settings,
        estimate: Option<f64>,
    ) -> Result<Profile, Error> {
        let (platform, source) = (session.platform(), &self.source);
        let total = match estimate {
            Some(rows) => rows,
            None => {
                let count = if platform == Platform::TSql { "COUNT_BIG" } else { "COUNT" };
                let rows = session.texts(&format!("SELECT {count}(*) FROM {source}")).await?;
                rows.first().and_then(|[count]| count.parse().ok()).unwrap_or_default()
            }
        };
        let size = sample_size(total, settings.sampling);
        let share = (size < total).then_some(size / total);
        let clause = Dialect::of(platform).sample.zip(share).map(|(clause, share)| clause(share));
        let limit = if share.is_some() && clause.is_none() { size as u64 } else { u64::MAX };

        let (binary, columns): (Vec<_>, Vec<_>) = self.columns.iter().partition(|one| one.1 == Family::Binary);
        let mut list: Vec<String> = columns.iter().map(|(name, family)| family.fetched(platform, name)).collect();
        list.extend(list.is_empty().then(|| "1".into()));
        let sql = format!("SELECT {} FROM {source} {}", list.join(", "), clause.unwrap_or_default());
        // The server has done any sampling.
        let whole = Settings { sampling: Sampling { percent: 100, ..settings.sampling }, ..settings.clone() };
        let (mut profiler, mut read) = (Profiler::new(columns.iter().map(|one| one.0.clone()).collect(), &whole), 0);
        session
            .query(&sql, &mut |row| {
                profiler.push(row.iter().zip(&columns).map(|(cell, (_, family))| match cell.map(str::from_utf8) {
                    None => Value::Null,
                    Some(Ok(text)) => family.read(platform, text),
                    Some(Err(_)) => Value::Text("\u{FFFD}"),
                }));
                read += 1;
                if read < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
            .await?;
        let finished = tokio::task::spawn_blocking(|| profiler.finish()).await;
        let mut profile = finished.map_err(|_| Error::Query("the profiler failed on its rows".into()))?;

        if let Some(share) = share {
            let is_scaled = estimate.is_some() && limit == u64::MAX;
            profile.rows = if is_scaled { (read as f64 / share) as u64 } else { total as u64 };
            profile.sample = Some(Sample { rows: read, counted: estimate.is_none() });
            profile.columns.iter_mut().for_each(|column| column.exact = Exact::default());
        }
        if limit != u64::MAX {
            profile.warnings.push("This database cannot be sampled at random, so its first rows were read.".into());
        }
        if !binary.is_empty() {
            let names: Vec<&str> = binary.iter().map(|(name, _)| name.as_str()).collect();
            profile.warnings.push(format!("Binary and spatial columns are not profiled: {}.", names.join(", ")));
        }
        Ok(profile)
    }
}
