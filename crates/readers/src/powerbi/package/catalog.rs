//! From the SQLite catalog of a model to TMSL that holds what lineage needs.

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

/// A row of the catalog. A column that this version lacks is null, as is an empty text.
type Row = Value;

/// The rows of one of the catalog's tables, in the order of their ids.
struct Rows(Vec<Row>);

impl Rows {
    fn read(catalog: &Connection, table: &str) -> rusqlite::Result<Self> {
        // A view could run for ever, so only what is stored is read.
        let stored = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1 AND rootpage > 0";
        if !catalog.prepare(stored)?.exists([table])? {
            return Ok(Self(Vec::new()));
        }
        let mut statement = catalog.prepare(&format!("SELECT * FROM [{table}] ORDER BY ID"))?;
        let names: Vec<String> = statement.column_names().map(String::from).collect();
        let rows = statement.query_map([], |row| {
            let cell = |(at, name): (usize, &String)| match row.get_ref(at).ok()? {
                ValueRef::Integer(number) => Some((name.clone(), number.into())),
                ValueRef::Text(text @ [_, ..]) => Some((name.clone(), String::from_utf8_lossy(text).into())),
                _ => None,
            };
            Ok(names.iter().enumerate().filter_map(cell).collect::<Map<_, _>>().into())
        })?;
        rows.collect::<Result<_, _>>().map(Self)
    }

    /// Finds a row by its id. One that is missing is null.
    fn get(&self, id: &Value) -> &Row {
        self.0.binary_search_by_key(&id.as_i64(), |row| row["ID"].as_i64()).map_or(&Value::Null, |at| &self.0[at])
    }

    /// Turns each row into an object, and gathers those by the parent that `column` names.
    fn by<F: FnMut(&Row) -> Option<Value>>(&self, column: &str, mut object: F) -> impl FnMut(&Value) -> Value + use<F> {
        let mut groups: FxHashMap<Option<i64>, Vec<Value>> = FxHashMap::default();
        self.0.iter().for_each(|row| groups.entry(row[column].as_i64()).or_default().extend(object(row)));
        move |parent| groups.remove(&parent.as_i64()).into()
    }
}

/// Code as an array of lines, as TMSL writes it.
fn lines(code: &Value) -> Value {
    match code.as_str() {
        Some(code) if code.contains('\n') => code.lines().collect(),
        _ => code.clone(),
    }
}

fn column_name(column: &Row) -> &Value {
    if column["ExplicitName"].is_null() { &column["InferredName"] } else { &column["ExplicitName"] }
}

/// Adds what people see of an object to its other properties.
fn labelled(row: &Row, mut object: Value) -> Value {
    object["name"] = if row["Name"].is_null() { column_name(row) } else { &row["Name"] }.clone();
    object["description"] = row["Description"].clone();
    object["displayFolder"] = row["DisplayFolder"].clone();
    object["isHidden"] = (row["IsHidden"] == 1).then_some(true).into();
    object
}

fn data_type(column: &Row) -> Option<&'static str> {
    const NAMES: &[(i64, &str)] = &[
        (2, "string"),
        (6, "int64"),
        (8, "double"),
        (9, "dateTime"),
        (10, "decimal"),
        (11, "boolean"),
        (17, "binary"),
    ];
    let name = |property: &str| NAMES.iter().find(|(code, _)| column[property] == *code).map(|&(_, name)| name);
    name("ExplicitDataType").or(name("InferredDataType"))
}

/// Drops the properties that say nothing, and says whether anything is left.
fn prune(value: &mut Value) -> bool {
    match value {
        Value::Object(properties) => properties.retain(|_, value| prune(value)),
        Value::Array(items) => items.retain_mut(prune),
        _ => {}
    }
    !value.is_null() && *value != json!({}) && *value != json!([])
}

pub fn tmsl(file: &mut [u8]) -> rusqlite::Result<String> {
    // A file that asks for a write-ahead log cannot be opened in memory.
    file[18..20].fill(1);
    let mut catalog = Connection::open_in_memory()?;
    catalog.deserialize_read_exact(rusqlite::MAIN_DB, &*file, file.len(), true)?;
    let read = |table| Rows::read(&catalog, table);
    let (tables, columns, sources, queries) =
        (read("Table")?, read("Column")?, read("DataSource")?, read("Expression")?);
    let (formats, details, kpis) = (read("FormatStringDefinition")?, read("DetailRowsDefinition")?, read("KPI")?);
    let column = |id: &Value| column_name(columns.get(id));

    let mut groups = read("GroupByColumn")?
        .by("RelatedColumnDetailsID", |row| Some(json!({ "groupingColumn": column(&row["GroupingColumnID"]) })));
    let mut columns_of = columns.by("TableID", |row| {
        let properties = json!({
            "dataType": data_type(row),
            "sourceColumn": row["SourceColumn"],
            "expression": lines(&row["Expression"]),
            "sortByColumn": column(&row["SortByColumnID"]),
            "relatedColumnDetails": { "groupByColumns": groups(&row["RelatedColumnDetailsID"]) },
        });
        // Type 3 numbers the rows.
        (row["Type"] != 3).then(|| labelled(row, properties))
    });
    let measure = |row: &Row| {
        let kpi = kpis.get(&row["KPIID"]);
        Some(labelled(
            row,
            json!({
                "expression": lines(&row["Expression"]),
                "formatStringDefinition": { "expression": lines(&formats.get(&row["FormatStringDefinitionID"])["Expression"]) },
                "detailRowsDefinition": { "expression": lines(&details.get(&row["DetailRowsDefinitionID"])["Expression"]) },
                "kpi": {
                    "targetExpression": lines(&kpi["TargetExpression"]),
                    "statusExpression": lines(&kpi["StatusExpression"]),
                    "trendExpression": lines(&kpi["TrendExpression"]),
                },
            }),
        ))
    };
    let mut measures_of = read("Measure")?.by("TableID", measure);
    let mut items_of = read("CalculationItem")?.by("CalculationGroupID", measure);
    let mut levels = read("Level")?;
    levels.0.sort_by_key(|level| level["Ordinal"].as_i64());
    let mut levels_of =
        levels.by("HierarchyID", |row| Some(json!({ "name": row["Name"], "column": column(&row["ColumnID"]) })));
    let mut hierarchies_of =
        read("Hierarchy")?.by("TableID", |row| Some(labelled(row, json!({ "levels": levels_of(&row["ID"]) }))));
    let mut partitions_of = read("Partition")?.by("TableID", |row| {
        let code = lines(&row["QueryDefinition"]);
        let source = match row["Type"].as_i64()? {
            1 => json!({ "type": "query", "query": code, "dataSource": sources.get(&row["DataSourceID"])["Name"] }),
            2 => json!({ "type": "calculated", "expression": code }),
            4 => json!({ "type": "m", "expression": code }),
            5 => json!({
                "type": "entity",
                "entityName": code,
                "schemaName": row["SchemaName"],
                "expressionSource": queries.get(&row["ExpressionSourceID"])["Name"],
            }),
            _ => return None,
        };
        Some(json!({ "name": row["Name"], "source": source }))
    });
    let policies = read("RefreshPolicy")?;
    let table = |row: &Row| {
        labelled(
            row,
            json!({
                "columns": columns_of(&row["ID"]),
                "measures": measures_of(&row["ID"]),
                "hierarchies": hierarchies_of(&row["ID"]),
                "partitions": partitions_of(&row["ID"]),
                "calculationGroup": { "calculationItems": items_of(&row["CalculationGroupID"]) },
                "refreshPolicy": { "sourceExpression": lines(&policies.get(&row["RefreshPolicyID"])["SourceExpression"]) },
            }),
        )
    };
    let relationship = |row: &Row| {
        json!({
            "fromTable": tables.get(&row["FromTableID"])["Name"],
            "fromColumn": column(&row["FromColumnID"]),
            "toTable": tables.get(&row["ToTableID"])["Name"],
            "toColumn": column(&row["ToColumnID"]),
            "crossFilteringBehavior": (row["CrossFilteringBehavior"] == 2).then_some("bothDirections"),
        })
    };
    let mut permissions_of = read("TablePermission")?.by("RoleID", |row| {
        Some(
            json!({ "name": tables.get(&row["TableID"])["Name"], "filterExpression": lines(&row["FilterExpression"]) }),
        )
    });
    let role = |row: &Row| json!({ "name": row["Name"], "tablePermissions": permissions_of(&row["ID"]) });
    let named_code = |row: &Row| labelled(row, json!({ "expression": lines(&row["Expression"]) }));
    // The engine keeps its indexes as tables too, and marks them.
    let is_visible = |row: &&Row| row["SystemFlags"].as_i64().unwrap_or(0) & 1 == 0;
    let mut database = json!({ "model": {
        "tables": tables.0.iter().filter(is_visible).map(table).collect::<Value>(),
        "relationships": read("Relationship")?.0.iter().map(relationship).collect::<Value>(),
        "roles": read("Role")?.0.iter().map(role).collect::<Value>(),
        "expressions": queries.0.iter().map(named_code).collect::<Value>(),
        "functions": read("Function")?.0.iter().map(named_code).collect::<Value>(),
    }});
    prune(&mut database);
    Ok(format!("{database:#}"))
}
