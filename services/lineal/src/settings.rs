//! Layered settings. Later layers win: the user's file, the working folder's file, the environment. Each command
//! puts its flags on top. `docs/settings.md` lists every key.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, anyhow, bail};
use config::{Config, FileFormat};
use lineal_discovery::databases::Connection;
use lineal_model::{Mappings, Platform};
use lineal_readers::SETTINGS_FILE;
use serde::Deserialize;

/// The keys outside any table. A variable such as `LINEAL_PORT` may belong to something else, so a name with no
/// `__` is read only if it is one of these.
const PLAIN_KEYS: &[&str] = &["data_dir", "listen", "project"];
/// In the environment these are separated by commas.
const LIST_KEYS: &[&str] = &[
    "scan.paths",
    "scan.allowed_folders",
    "scan.include",
    "scan.exclude",
    "gateway.allowed_origins",
    "oidc.scopes",
    "worker.projects",
];
/// In a file these are relative to that file.
const PATH_KEYS: &[&str] = &[
    "data_dir",
    "worker.export_dir",
    "scan.paths",
    "scan.allowed_folders",
    "neo4j.ca_file",
    "neo4j.jars",
    "neo4j.cache_dir",
    "tls.certificate",
    "tls.key",
    "tls.ca_file",
];
/// The same, in each connection.
const CONNECTION_PATH_KEYS: &[&str] = &["path", "ca_file", "password_file"];
/// These choose code to run or whom to trust, so a file that merely lies in a checkout may not set them.
const TRUSTED_KEYS: &[&str] = &["neo4j.jars", "neo4j.cache_dir", "oidc.issuer", "tls.ca_file", "metrics.token"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub data_dir: Option<PathBuf>,
    listen: Option<String>,
    pub project: Option<String>,
    pub scan: Scan,
    pub gateway: Gateway,
    pub oidc: lineal_gateway::OidcSettings,
    pub tls: Tls,
    pub metrics: Metrics,
    pub worker: Worker,
    pub neo4j: Neo4j,
    pub log: Log,
    pub connections: BTreeMap<String, Connection>,
    mappings: Option<Mappings>,
    /// The folder of the only file with mappings, if there is just one.
    #[serde(skip)]
    mappings_folder: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    pub paths: Vec<PathBuf>,
    pub allowed_folders: Option<Vec<PathBuf>>,
    pub at_start: bool,
    pub clear_before: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub dialect: Option<Platform>,
    pub keep_columns: bool,
    pub rows_per_write: Option<NonZeroUsize>,
}

impl Default for Scan {
    fn default() -> Self {
        Self {
            paths: Vec::new(),
            allowed_folders: None,
            at_start: true,
            clear_before: false,
            include: Vec::new(),
            exclude: Vec::new(),
            dialect: None,
            keep_columns: true,
            rows_per_write: None,
        }
    }
}

/// What is `None` keeps the gateway's own default.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gateway {
    pub cache_size: Option<u64>,
    pub timeout_seconds: Option<NonZeroU64>,
    pub max_body_bytes: Option<NonZeroUsize>,
    pub allowed_origins: Vec<String>,
    pub session_hours: Option<NonZeroU32>,
    pub public_url: Option<String>,
    pub shutdown_seconds: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tls {
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metrics {
    pub token: Option<String>,
    /// Where `lineal worker` serves them.
    pub listen: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worker {
    pub projects: Vec<String>,
    pub keep_runs: Option<usize>,
    pub webhook: Option<String>,
    pub export_dir: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Neo4j {
    pub uri: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub database: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub max_connections: Option<NonZeroUsize>,
    pub heap: Option<String>,
    pub page_cache: Option<String>,
    pub jars: Option<PathBuf>,
    pub repository: Option<String>,
    pub cache_dir: Option<PathBuf>,
}

impl Neo4j {
    /// How to run the private server, when there is no `uri`.
    pub fn private(&self) -> lineal_neo4j::Options {
        let (heap, page_cache) = (self.heap.clone(), self.page_cache.clone());
        lineal_neo4j::Options {
            heap,
            page_cache,
            jars: self.jars.clone(),
            repository: self.repository.clone(),
            cache: self.cache_dir.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub level: LogLevel,
    pub format: LogFormat,
    pub lineage: bool,
    pub statement_timing: bool,
}

#[derive(Clone, Copy, Default, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}

impl LogLevel {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// A settings file, and whether the user chose it or it was only found in the working folder.
struct Layer {
    path: PathBuf,
    trusted: bool,
}

impl Settings {
    /// `named` takes the place of the working folder's file, and must exist.
    pub fn load(named: Option<&Path>) -> anyhow::Result<Settings> {
        let user = dirs::config_dir().map(|folder| folder.join("lineal").join(SETTINGS_FILE));
        let mut layers = Vec::from_iter(user.filter(|path| path.exists()).map(|path| Layer { path, trusted: true }));
        let path = named.unwrap_or(Path::new(SETTINGS_FILE)).to_owned();
        if named.is_some() || path.exists() {
            layers.push(Layer { path, trusted: named.is_some() });
        }
        let variables =
            env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let settings = Settings::layered(&layers, variables)?;
        if settings.metrics.token.as_ref().is_some_and(|token| token.len() < lineal_gateway::SHORTEST_TOKEN) {
            bail!("metrics.token must have at least {} characters.", lineal_gateway::SHORTEST_TOKEN);
        }
        Ok(settings)
    }

    fn layered(layers: &[Layer], variables: impl Iterator<Item = (String, String)>) -> anyhow::Result<Settings> {
        let mut builder = Config::builder();
        let (mut mappings, mut folders) = (None::<Mappings>, Vec::new());
        for layer in layers {
            let (folder, table, own) = layer.read()?;
            builder = builder.add_source(config::File::from_str(&table.to_string(), FileFormat::Toml));
            // A file with no mappings still says that there are none.
            let all = mappings.get_or_insert_default();
            if let Some(own) = own {
                all.extend(own);
                folders.push(folder);
            }
        }
        for (name, value) in variables.filter(|(_, value)| !value.is_empty()) {
            let Some(key) = name.strip_prefix("LINEAL_").map(|key| key.to_lowercase().replace("__", ".")) else {
                continue;
            };
            if !key.contains('.') && !PLAIN_KEYS.contains(&key.as_str()) {
                continue;
            }
            if key.starts_with("mappings.") {
                bail!("{name} cannot be used: write mappings in {SETTINGS_FILE}, where names keep their letter case.");
            }
            let value: config::Value = match LIST_KEYS.contains(&key.as_str()) || key.starts_with("oidc.groups.") {
                true => value.split(',').map(str::trim).collect::<Vec<_>>().into(),
                false => value.into(),
            };
            // Each variable is tried alone, so that the error can name it.
            // One key is not a whole connection.
            if !key.starts_with("connections.") {
                let alone = Config::builder().set_override(&key, value.clone()).and_then(|alone| alone.build());
                alone
                    .and_then(Config::try_deserialize::<Settings>)
                    .with_context(|| format!("{name} is not a valid setting"))?;
            }
            builder = builder.set_override(key, value)?;
        }
        let mappings_folder = folders.pop().filter(|_| folders.is_empty());
        Ok(Settings { mappings, mappings_folder, ..builder.build()?.try_deserialize()? })
    }

    pub fn listen(&self) -> String {
        self.listen.clone().unwrap_or_else(|| "127.0.0.1:4800".into())
    }

    pub fn public_url(&self) -> anyhow::Result<Option<reqwest::Url>> {
        let wrong = "gateway.public_url must be an address such as https://bi.example.com/lineal.";
        self.gateway.public_url.as_deref().map(|url| lineal_gateway::server_address(url).context(wrong)).transpose()
    }

    /// The mappings of the settings, unless they come from the top of one of the `scanned` folders: a scan brings
    /// those itself, and a second copy would outlive their removal from the file.
    pub fn mappings_besides(&self, scanned: &[PathBuf]) -> Option<&Mappings> {
        self.mappings.as_ref().filter(|_| !self.mappings_folder.as_ref().is_some_and(|folder| scanned.contains(folder)))
    }
}

impl Layer {
    /// The file's folder, its keys with paths made absolute, and its mappings. Those are kept apart because their
    /// keys are users' names, whose dots and letter case must not be read as structure.
    fn read(&self) -> anyhow::Result<(PathBuf, toml::Table, Option<Mappings>)> {
        let name = self.path.display();
        let text =
            lineal_readers::decode(&fs::read(&self.path).with_context(|| format!("Cannot read {name}"))?).to_string();
        let Settings { mappings, .. } =
            lineal_readers::parse_toml(&text).map_err(|fault| anyhow!("{name}, {fault}"))?;
        let folder = dunce::canonicalize(&self.path)?.parent().map(Path::to_owned).unwrap_or_default();
        let mut table: toml::Table = text.parse()?;
        table.remove("mappings");
        if let Some(key) = TRUSTED_KEYS.iter().find(|key| !self.trusted && entry(&mut table, key).is_some()) {
            bail!("{name} sets {key}, which chooses what to run or trust: to allow that, name the file with --config.");
        }
        for &key in PATH_KEYS {
            let Some(value) = entry(&mut table, key) else { continue };
            rebase(value, &folder);
        }
        let connections = table.get_mut("connections").and_then(toml::Value::as_table_mut);
        for (_, connection) in connections.into_iter().flatten() {
            if !self.trusted && connection.get("engine").and_then(toml::Value::as_str) == Some("odbc") {
                bail!(
                    "{name} has an ODBC connection, which chooses code to run: to allow that, name the file with --config."
                );
            }
            for &key in CONNECTION_PATH_KEYS {
                connection.get_mut(key).into_iter().for_each(|value| rebase(value, &folder));
            }
        }
        Ok((folder, table, mappings))
    }
}

fn entry<'a>(table: &'a mut toml::Table, key: &str) -> Option<&'a mut toml::Value> {
    match key.split_once('.') {
        Some((outer, inner)) => table.get_mut(outer)?.get_mut(inner),
        None => table.get_mut(key),
    }
}

fn rebase(value: &mut toml::Value, folder: &Path) {
    match value {
        toml::Value::String(path) => *path = folder.join(&*path).to_string_lossy().into_owned(),
        toml::Value::Array(paths) => paths.iter_mut().for_each(|path| rebase(path, folder)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(files: &[&str], variables: &[(&str, &str)]) -> anyhow::Result<Settings> {
        let folder = tempfile::tempdir().unwrap();
        let write = |(number, text): (usize, &&str)| {
            let path = folder.path().join(format!("{number}.toml"));
            fs::write(&path, text).unwrap();
            Layer { path, trusted: false }
        };
        let layers: Vec<Layer> = files.iter().enumerate().map(write).collect();
        Settings::layered(&layers, variables.iter().map(|&(name, value)| (name.into(), value.into())))
    }

    fn refusal(files: &[&str], variables: &[(&str, &str)]) -> String {
        format!("{:#}", load(files, variables).err().unwrap())
    }

    #[test]
    fn later_layers_win_key_by_key() {
        let files = ["project = 'a'\n[scan]\nkeep_columns = false\nrows_per_write = 1", "[scan]\nrows_per_write = 2"];
        let settings = load(&files, &[]).unwrap();
        assert_eq!((settings.scan.keep_columns, settings.scan.rows_per_write.unwrap().get()), (false, 2));

        let variables =
            [("LINEAL_SCAN__ROWS_PER_WRITE", "3"), ("LINEAL_SCAN__EXCLUDE", "old, *.bak"), ("LINEAL_PROJECT", "")];
        let settings = load(&files, &variables).unwrap();
        assert_eq!(settings.scan.rows_per_write.unwrap().get(), 3);
        assert_eq!(settings.scan.exclude, ["old", "*.bak"]);
        assert_eq!(settings.project.as_deref(), Some("a"));
    }

    #[test]
    fn a_password_that_looks_like_a_number_stays_as_written() {
        let settings = load(&[], &[("LINEAL_NEO4J__PASSWORD", "007.50")]).unwrap();
        assert_eq!(settings.neo4j.password.as_deref(), Some("007.50"));
    }

    #[test]
    fn an_unknown_key_is_named_with_its_place() {
        let message = refusal(&["[scan]\nkeep_colums = true"], &[]);
        assert!(message.contains("0.toml, line 2") && message.contains("keep_colums"), "{message}");
        assert!(refusal(&[], &[("LINEAL_NEO4J__URL", "x")]).contains("LINEAL_NEO4J__URL"));
        assert!(refusal(&[], &[("LINEAL_SCAN__ROWS_PER_WRITE", "0")]).contains("LINEAL_SCAN__ROWS_PER_WRITE"));
        assert!(refusal(&["[mappings.server]\na = 'b'"], &[]).contains("server"));
        assert!(load(&[], &[("LINEAL_SERVICE_PORT", "4800")]).is_ok());
    }

    #[test]
    fn a_fault_in_the_file_does_not_print_its_line() {
        assert!(!refusal(&["[neo4j]\npassword = \"hunter2"], &[]).contains("hunter2"));
    }

    #[test]
    fn mappings_keep_their_case_and_dots() {
        let files = [
            "\u{feff}[mappings.servers]\r\n'SQL01.Corp.example' = 'DW'\r\n",
            "[mappings.values]\n'$Project::Db' = 'x'",
        ];
        let mappings = load(&files, &[]).unwrap().mappings.unwrap();
        assert_eq!(mappings.servers["SQL01.Corp.example"], "DW");
        assert_eq!(mappings.values["$Project::Db"], "x");
    }

    #[test]
    fn paths_are_relative_to_their_file() {
        let settings = load(&["data_dir = 'data'\n[scan]\npaths = ['sql']"], &[]).unwrap();
        let data = settings.data_dir.unwrap();
        assert!(data.is_absolute());
        assert_eq!(settings.scan.paths, [data.with_file_name("sql")]);
    }

    #[test]
    fn a_file_found_in_a_checkout_cannot_choose_code_to_run() {
        assert!(refusal(&["[neo4j]\njars = 'lib'"], &[]).contains("--config"));
        assert!(refusal(&["[oidc]\nissuer = 'https://example.com'"], &[]).contains("--config"));
    }

    #[test]
    fn groups_are_mapped_in_a_file_or_by_variables() {
        let file = "[oidc.groups]\n'bi.finance' = ['CN=Finance,DC=corp']";
        let groups = load(&[file], &[("LINEAL_OIDC__GROUPS__SALES", "a, b")]).unwrap().oidc.groups;
        assert_eq!(groups["bi.finance"], ["CN=Finance,DC=corp"]);
        assert_eq!(groups["sales"], ["a", "b"]);
    }
}
