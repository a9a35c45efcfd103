//! Answers whose shape is not known beforehand.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime};
use neo4rs::{BoltList, BoltMap, BoltType, Graph};
use serde_json::{Map, Value, json};

use super::{Rows, statement};
use crate::{Error, Result, Store};

impl Store {
    /// As [`Store::stream`], on a connection of its own that fetches few rows at a time. Dropping the rows closes it,
    /// which ends the query, and no slow query keeps lineal's own waiting for the pool.
    pub(crate) async fn stream_apart(&self, query: &str, parameters: &Value) -> Result<Rows> {
        let rows =
            Rows::of_read(Graph::connect(self.driver.apart.clone())?, statement(query, parameters, self.read_limit));
        rows.await
    }
}

impl Rows {
    /// The next row, by the names of its columns.
    pub(crate) async fn next_json(&mut self) -> Result<Option<Map<String, Value>>> {
        let Some(row) = self.next_row().await? else { return Ok(None) };
        let column = |name: &str| json(&row.get(name).map_err(|error| Error::Decode(error.to_string()))?);
        row.keys()
            .into_iter()
            .map(|name| Ok((name.value.clone(), column(&name.value)?)))
            .collect::<Result<_>>()
            .map(Some)
    }
}

fn json(value: &BoltType) -> Result<Value> {
    let unshown =
        || Error::Invalid("The answer holds a time, duration, point or bytes: return it through toString().".into());
    let moment = |time: Result<DateTime<FixedOffset>, _>| time.map(|time| time.to_rfc3339()).map_err(|_| unshown());
    Ok(match value {
        BoltType::Null(_) => Value::Null,
        BoltType::Boolean(value) => value.value.into(),
        BoltType::Integer(value) => value.value.into(),
        BoltType::Float(value) if value.value.is_finite() => value.value.into(),
        BoltType::Float(value) => value.value.to_string().into(),
        BoltType::String(value) => value.value.as_str().into(),
        BoltType::List(values) => list(values)?,
        BoltType::Map(values) => map(values)?,
        BoltType::Node(node) => json!({"labels": list(&node.labels)?, "properties": map(&node.properties)?}),
        BoltType::Relation(edge) => json!({"type": edge.typ.value, "properties": map(&edge.properties)?}),
        BoltType::UnboundedRelation(edge) => json!({"type": edge.typ.value, "properties": map(&edge.properties)?}),
        BoltType::Path(path) => json!({"nodes": list(&path.nodes)?, "relationships": list(&path.rels)?}),
        BoltType::Date(date) => NaiveDate::try_from(date).map_err(|_| unshown())?.to_string().into(),
        BoltType::LocalDateTime(time) => format!("{:?}", NaiveDateTime::try_from(time).map_err(|_| unshown())?).into(),
        BoltType::DateTime(time) => moment(time.try_into())?.into(),
        BoltType::DateTimeZoneId(time) => moment(time.try_into())?.into(),
        _ => return Err(unshown()),
    })
}

fn list(values: &BoltList) -> Result<Value> {
    values.value.iter().map(json).collect()
}

fn map(values: &BoltMap) -> Result<Value> {
    values.value.iter().map(|(name, value)| Ok((name.value.clone(), json(value)?))).collect()
}
