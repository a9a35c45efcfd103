//! From the rows of the catalog queries to documents.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use lineal_model::Platform;
use lineal_readers::Selection;
use lineal_readers::crawl::{Column, Object, Sort};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::dialect::{Dialect, qualified, quote};
use super::sample::{Family, Table};
use super::{Connection, Crawl, Engine, Error, Session};

/// What ODBC's driver is asked in place of catalog queries. It answers with the same columns.
pub const ODBC_OBJECTS: &str = "{objects}";
pub const ODBC_COLUMNS: &str = "{columns}";
pub const ODBC_REFERENCES: &str = "{references}";

pub struct Crawler<'a> {
    pub scan: &'a str,
    pub connection: &'a Connection,
    pub session: &'a mut dyn Session,
    pub crawl: Crawl,
    include: GlobSet,
    exclude: GlobSet,
}

/// A pattern matches any run of whole parts of a dotted name.
fn patterns(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = format!("**/{}/**", pattern.trim().replace('.', "/"));
        set.add(GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build()?);
    }
    set.build()
}

fn path(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).map(|part| part.replace('.', "/") + "/").collect::<String>() + "-"
}

fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

/// A column, with what only its table's SQL and its profile need.
struct Listed {
    column: Column,
    base_type: String,
    clause: String,
    is_readable: bool,
}

impl<'a> Crawler<'a> {
    pub fn new(
        scan: &'a str,
        selection: &Selection,
        connection: &'a Connection,
        session: &'a mut dyn Session,
    ) -> Result<Self, Error> {
        let (include, exclude) = (patterns(&selection.include)?, patterns(&selection.exclude)?);
        Ok(Self { scan, connection, session, crawl: Crawl::default(), include, exclude })
    }

    pub fn is_excluded(&self, parts: &[&str]) -> bool {
        self.exclude.is_match(path(parts))
    }

    pub fn wants(&self, parts: &[&str]) -> bool {
        !self.is_excluded(parts) && (self.include.is_empty() || self.include.is_match(path(parts)))
    }

    pub async fn run(mut self) -> Result<Crawl, Error> {
        match self.connection.engine {
            Engine::SqlServer => self.sql_server().await?,
            _ => self.objects(&FxHashMap::default()).await?,
        }
        if self.crawl.documents.is_empty() {
            self.crawl.warnings.push("No object was found. Check the user's grants, and what is included.".into());
        }
        self.crawl.documents.sort_by(|one, other| one.path.cmp(&other.path));
        self.crawl.tables.sort_by(|one, other| one.asset.cmp(&other.asset));
        Ok(self.crawl)
    }

    /// The columns of each object, by its id.
    async fn columns(&mut self, columns: &str, references: &str) -> Result<FxHashMap<String, Vec<Listed>>, Error> {
        let mut targets: FxHashMap<(String, String), Vec<String>> = FxHashMap::default();
        for [id, column, target] in self.session.texts(references).await? {
            targets.entry((id, column)).or_default().push(target);
        }
        let mut listed: FxHashMap<String, Vec<Listed>> = FxHashMap::default();
        for [id, name, data_type, base_type, comment, primary, clause, readable] in self.session.texts(columns).await? {
            let mut references = targets.remove(&(id.clone(), name.clone())).unwrap_or_default();
            references.sort();
            references.dedup();
            let (data_type, description, primary) = (given(data_type), given(comment), primary == "1");
            let column = Column { name, data_type, description, primary, references };
            listed.entry(id).or_default().push(Listed { column, base_type, clause, is_readable: readable == "1" });
        }
        Ok(listed)
    }

    /// Reads the session's current database. `stamps` holds, by id, the change stamps that come from another query.
    pub async fn objects(&mut self, stamps: &FxHashMap<String, String>) -> Result<(), Error> {
        let platform = self.session.platform();
        let (objects, columns, references) = match Dialect::of(platform).queries {
            Some(queries) => (queries.objects, queries.columns, queries.references),
            None => (ODBC_OBJECTS, ODBC_COLUMNS, ODBC_REFERENCES),
        };
        let file_stamp = self.connection.path.as_deref().and_then(super::drivers::file_stamp);
        let objects = self.session.texts(objects).await?;
        let mut columns = self.columns(columns, references).await?;
        let mut hidden = Vec::new();
        for [id, database, schema, name, sort, comment, mut sql, has_rows, estimate, stamp] in objects {
            let own = self.connection.database_name().filter(|_| database.is_empty());
            let object_database = own.unwrap_or_else(|| database.clone());
            let (Ok(sort), true) = (sort.parse(), self.wants(&[&object_database, &schema, &name])) else { continue };
            let dotted = [&object_database, &schema, &name].map(String::as_str);
            let dotted = dotted.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
            let source = qualified(platform, &[&database, &schema, &name]);
            let listed = columns.remove(&id).unwrap_or_default();
            if sql.is_empty() {
                sql = self.sql(sort, &source, &qualified(platform, &[&schema, &name]), &listed).await?;
            }
            if sql.is_empty() && sort != Sort::Table {
                hidden.push(dotted.clone());
                // Any definition in a file then stands in for it.
                if sort != Sort::View {
                    continue;
                }
            }
            let object = Object {
                platform,
                server: self.connection.server(),
                database: object_database,
                schema: given(schema),
                name,
                sort,
                description: given(comment),
                columns: listed.iter().map(|one| one.column.clone()).collect(),
            };
            let document = object.document(self.scan, &sql);
            let readable = listed.into_iter().filter(|one| one.is_readable);
            let columns: Vec<_> = readable.map(|one| (one.column.name, Family::of(platform, &one.base_type))).collect();
            if has_rows == "1" && !columns.is_empty() {
                let stamp = given(stamp).or_else(|| stamps.get(&id).cloned()).or_else(|| file_stamp.clone());
                let digest = |stamp| xxh3_128(format!("{stamp} {} {}", document.digest, columns.len()).as_bytes());
                let fingerprint = stamp.map(|stamp| format!("{:032x}", digest(stamp)));
                let (asset, estimate) = (object.asset(), estimate.parse().ok());
                self.crawl.tables.push(Table { asset, name: dotted, fingerprint, source, estimate, columns });
            }
            self.crawl.documents.push(document);
        }
        if !hidden.is_empty() {
            hidden.sort();
            let (count, first) = (hidden.len(), hidden[..hidden.len().min(10)].join(", "));
            self.crawl.warnings.push(format!(
                "The text of {count} of the views, routines and triggers is encrypted or hidden from the user, so \
                 their lineage is missing: {first}{}",
                if count > 10 { " and others." } else { "." }
            ));
        }
        Ok(())
    }

    /// The SQL that makes an object for which the catalog has none; empty if it cannot be had.
    async fn sql(&mut self, sort: Sort, source: &str, name: &str, columns: &[Listed]) -> Result<String, Error> {
        let platform = self.session.platform();
        let definition = |Listed { column, clause, .. }: &Listed| {
            let data_type = column.data_type.as_deref().filter(|_| !clause.starts_with("AS ")).unwrap_or_default();
            let parts = [&quote(platform, &column.name), data_type, clause];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let list = columns.iter().map(definition).collect::<Vec<_>>().join(",\n    ");
        Ok(match (sort, platform) {
            (Sort::Table, _) if !columns.is_empty() => format!("CREATE TABLE {name} (\n    {list}\n);"),
            (Sort::Type, Platform::TSql) => format!("CREATE TYPE {name} AS TABLE (\n    {list}\n);"),
            (Sort::Type, _) => format!("CREATE TYPE {name} AS (\n    {list}\n);"),
            // The text in `information_schema` has lost the escapes of its strings.
            (Sort::Procedure | Sort::Function | Sort::Trigger, Platform::MySql) => {
                match self.session.texts(&format!("SHOW CREATE {sort} {source}")).await {
                    Ok(rows) => rows.into_iter().map(|[_, _, sql]| sql).collect(),
                    Err(Error::Denied(_)) => String::new(),
                    Err(other) => return Err(other),
                }
            }
            _ => String::new(),
        })
    }
}
