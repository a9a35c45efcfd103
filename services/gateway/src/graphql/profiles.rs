//! The profiles that agents have stored.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use lineal_discovery::{self as discovery, Counted};
use lineal_ingest::ProfiledColumn;
use lineal_model::Kind;

use super::limits::SEARCH_COST;
use super::privacy::{Privacy, PrivacyClass, SemanticType, ruling_on};
use super::scans::timestamp;
use super::session::Access;
use crate::access::Role;
use crate::error::{ApiError, Result};

/// What an agent measured in a table, file or sheet.
#[derive(SimpleObject)]
struct Profile {
    /// The agent that made it.
    agent: String,
    /// When.
    profiled_at: Option<String>,
    /// Of the whole table.
    rows: u64,
    /// False if `rows` is the database's own estimate.
    rows_exact: bool,
    /// If the database drew a sample, its size. Every figure of a column then describes the sample.
    sampled_rows: Option<u64>,
    /// The longest range among the columns of dates whose values are shown.
    period: Option<Period>,
    /// The places in the columns whose values are shown.
    area: Option<Area>,
    /// What was left out or was ambiguous.
    warnings: Vec<String>,
    /// In the table's order; only one if a column was asked for.
    columns: Vec<ColumnProfile>,
}

/// The time that a table covers.
#[derive(SimpleObject)]
struct Period {
    /// The name of the column that gives it.
    column: String,
    /// The earliest value.
    from: String,
    /// The latest.
    to: String,
}

/// The places that a table covers.
#[derive(SimpleObject)]
struct Area {
    /// The box around its coordinates, in degrees: south, north, west and east.
    bounds: Option<Vec<f64>>,
    /// The countries that it names.
    countries: Vec<String>,
    /// The regions that it names.
    regions: Vec<String>,
}

/// The chart that suits a column.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "discovery::Chart")]
enum Chart {
    /// Of `frequent`.
    Bar,
    /// Of `histogram`.
    Histogram,
    /// Of `histogram`, whose bins are spans of time.
    TimeSeries,
    /// Of the profile's `area`.
    Map,
}

/// Why a column's values are not shown.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
enum Withheld {
    /// The column is private, so they are not stored.
    Private,
    /// The caller lacks the right `Me.values`.
    NoRight,
    /// They were not kept. If the agent still finds the column, its next run stores them.
    NotStored,
}

/// The figures of one column.
#[derive(SimpleObject)]
#[graphql(complex)]
struct ColumnProfile {
    /// As the data has it.
    name: String,
    /// The id of its element. Null if the project keeps no columns.
    id: Option<ID>,
    /// What its values are: `empty`, `boolean`, `integer`, `decimal`, `date`, `timestamp` or `text`.
    r#type: String,
    /// What a steward, or else the classifier, takes it to mean.
    semantic_type: Option<SemanticType>,
    /// Its class, with what it is given from upstream. `privacy` says why.
    class: PrivacyClass,
    /// The values that fit the type.
    count: u64,
    /// Rows with no value.
    nulls: u64,
    /// The values that do not fit the type.
    invalid: u64,
    /// How many different values there are.
    distinct: u64,
    /// The shortest and the longest text, in characters.
    length: Option<Vec<usize>>,
    /// The commonest shapes of texts: `A` for a capital, `a` for another letter, `9` for a digit.
    patterns: Vec<ValueCount>,
    /// Null if none suits, or if the values are withheld.
    chart: Option<Chart>,
    /// Null if they are withheld.
    values: Option<Values>,
    /// Null if `values` is not.
    withheld: Option<Withheld>,
    /// Which figures are exact, and not estimates.
    exact: Exact,
    #[graphql(skip)]
    project: Arc<str>,
}

#[ComplexObject]
impl ColumnProfile {
    /// Its class with the reason. Null if the project keeps no columns.
    async fn privacy(&self, ctx: &Context<'_>) -> Result<Option<Privacy>> {
        let Some(id) = &self.id else { return Ok(None) };
        Privacy::load(ctx, &self.project, id).await.map(Some)
    }
}

/// Every figure that gives away a value. Dates are in ISO 8601.
#[derive(SimpleObject)]
struct Values {
    /// The smallest value.
    min: Option<String>,
    /// The largest.
    max: Option<String>,
    /// Of numbers.
    mean: Option<f64>,
    /// The sample standard deviation.
    deviation: Option<f64>,
    /// In rising order.
    quantiles: Vec<Quantile>,
    /// In rising order.
    histogram: Vec<Bin>,
    /// The largest values.
    top: Vec<ValueCount>,
    /// The smallest values.
    bottom: Vec<ValueCount>,
    /// The commonest values.
    frequent: Vec<ValueCount>,
}

/// A value and how often it occurs.
#[derive(SimpleObject)]
struct ValueCount {
    /// As text.
    value: String,
    /// In rows.
    count: u64,
}

/// The value that a share of a column lies below.
#[derive(SimpleObject)]
struct Quantile {
    /// 50 for the median.
    percent: u8,
    /// Interpolated between neighbours.
    value: String,
}

/// A bar of a histogram.
#[derive(SimpleObject)]
struct Bin {
    /// It holds this value.
    from: String,
    /// Only the last bin holds this one.
    to: String,
    /// In rows.
    count: u64,
}

/// Whether each figure holds exactly for the whole table.
#[derive(SimpleObject)]
struct Exact {
    /// The counts, lengths, range, mean, deviation, and top and bottom values.
    counts: bool,
    /// Of `distinct`.
    distinct: bool,
    /// Of `quantiles`.
    quantiles: bool,
    /// Of `histogram`.
    histogram: bool,
    /// Of `frequent`.
    frequent: bool,
    /// Of `patterns`.
    patterns: bool,
}

fn counted(values: Vec<Counted>) -> Vec<ValueCount> {
    values.into_iter().map(|one| ValueCount { value: one.value.to_string(), count: one.count }).collect()
}

impl From<discovery::Values> for Values {
    fn from(values: discovery::Values) -> Self {
        let quantile = |one: &discovery::Quantile| Quantile { percent: one.percent, value: one.value.to_string() };
        let bin = |one: &discovery::Bin| Bin { from: one.from.to_string(), to: one.to.to_string(), count: one.count };
        Self {
            min: values.min.map(|value| value.to_string()),
            max: values.max.map(|value| value.to_string()),
            mean: values.mean.filter(|mean| mean.is_finite()),
            deviation: values.deviation.filter(|deviation| deviation.is_finite()),
            quantiles: values.quantiles.iter().map(quantile).collect(),
            histogram: values.histogram.iter().map(bin).collect(),
            top: counted(values.top),
            bottom: counted(values.bottom),
            frequent: counted(values.frequent),
        }
    }
}

/// What the graph and its stewards say of a profiled column.
struct Standing {
    id: Option<ID>,
    class: discovery::Class,
}

impl Standing {
    async fn load(
        ctx: &Context<'_>,
        project: &Arc<str>,
        id: Option<ID>,
        column: &discovery::ColumnProfile,
    ) -> Result<Self> {
        let mut class = discovery::Class { semantic_type: column.semantic_type, privacy: column.privacy };
        if let Some(id) = &id {
            class.privacy = Privacy::load(ctx, project, id).await?.class.into();
            // A ruling hides values at once, even while the run that deletes them waits in the queue.
            if let Some(ruling) = ruling_on(ctx, project, id).await? {
                let ruled = lineal_ingest::ruled_class(&ruling)?;
                class = discovery::Class { privacy: class.privacy.max(ruled.privacy), ..ruled };
            }
        }
        Ok(Self { id, class })
    }

    fn is_private(&self) -> bool {
        self.class.privacy.hides_values()
    }
}

#[derive(Default)]
pub struct ProfileQuery;

#[Object]
impl ProfileQuery {
    /// The stored profile of a table, file or sheet, or of one of its columns. Null if no agent has made one.
    #[graphql(complexity = "SEARCH_COST + child_complexity")]
    async fn profile(&self, ctx: &Context<'_>, id: ID, project: Option<String>) -> Result<Option<Profile>> {
        let (scope, session) = (ctx.project(project.as_deref(), Role::Viewer)?, ctx.session());
        let reader = &scope.graph().await?.reader;
        let find = async |id: &str| reader.element(id).await?.ok_or_else(|| ApiError::no_element(id));
        let asked = find(&id).await?;
        let table = match asked.parent_id() {
            Some(parent) if asked.kind == Kind::Column => find(parent).await?,
            _ => asked.clone(),
        };
        let asset = table.facts.details.get("asset").map_or("", String::as_str);
        let may_see = session.principal.may_see_values();
        let Some(stored) = session.gateway.store.profile(&scope.name, asset, &table.id, may_see).await? else {
            return Ok(None);
        };
        let text = stored.values.as_ref().unwrap_or(&stored.figures);
        let mut profile: discovery::Profile = serde_json::from_str(text).map_err(lineal_ingest::Error::from)?;
        session.spend(profile.columns.len())?;

        let standings =
            ProfiledColumn::all_of(&stored.head)?.into_iter().zip(&profile.columns).map(|(head, column)| {
                Standing::load(ctx, &scope.name, head.step.map(|step| ID(format!("{}{step}", table.id))), column)
            });
        let standings = futures::future::try_join_all(standings.collect::<Vec<_>>()).await?;
        let private = standings.iter().zip(&profile.columns).filter(|(standing, _)| standing.is_private());
        let private: std::collections::HashSet<String> = private.map(|(_, column)| column.name.clone()).collect();
        profile.withhold(|column| private.contains(&column.name));

        let whole = profile.sample.is_none();
        let is_asked = |standing: &Standing| asked.id == table.id || standing.id.as_ref() == Some(&id);
        let columns = standings.into_iter().zip(profile.columns).filter(|(standing, _)| is_asked(standing));
        let columns = columns.map(|(standing, column)| ColumnProfile {
            withheld: column.withheld.then_some(match (standing.is_private(), may_see) {
                (true, _) => Withheld::Private,
                (false, false) => Withheld::NoRight,
                (false, true) => Withheld::NotStored,
            }),
            name: column.name,
            id: standing.id,
            r#type: column.data_type.to_string(),
            semantic_type: standing.class.semantic_type.map(Into::into),
            class: standing.class.privacy.into(),
            count: column.count,
            nulls: column.nulls,
            invalid: column.invalid,
            distinct: column.distinct,
            length: column.length.map(Vec::from),
            patterns: counted(column.patterns),
            chart: column.chart.map(Into::into),
            values: (!column.withheld).then(|| column.values.into()),
            exact: Exact {
                counts: whole,
                distinct: whole && column.exact.distinct,
                quantiles: whole && column.exact.quantiles,
                histogram: whole && column.exact.histogram,
                frequent: whole && column.exact.frequent,
                patterns: whole && column.exact.patterns,
            },
            project: scope.name.clone(),
        });
        let columns: Vec<ColumnProfile> = columns.collect();
        Ok((asked.id == table.id || !columns.is_empty()).then(|| Profile {
            agent: stored.head.scan,
            profiled_at: timestamp(stored.profiled_at),
            rows: profile.rows,
            rows_exact: profile.sample.as_ref().is_none_or(|sample| sample.counted),
            sampled_rows: profile.sample.map(|sample| sample.rows),
            period: profile.period.map(|it| Period {
                from: it.from.to_string(),
                to: it.to.to_string(),
                column: it.column,
            }),
            area: profile.area.map(|area| Area {
                bounds: area.bounds.map(|it| vec![it.south, it.north, it.west, it.east]),
                countries: area.countries,
                regions: area.regions,
            }),
            warnings: profile.warnings,
            columns,
        }))
    }
}
