//! What is put in place once for each user: Neo4j's jars and our launcher.
//!
//! Each is made in a temporary folder under a lock and then renamed, so it is there whole or not at all.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use crate::error::{At, Error};
use crate::fetch::fetch;
use crate::files::lock;
use crate::java::Java;
use crate::{Options, VERSION};

/// What `build.rs` made of the source. Its bytes differ from build to build, so the source names it.
const KEEPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/keeper.jar"));
const KEEPER_SOURCE: &str = include_str!("../java/Keeper.java");

#[derive(Clone, Debug)]
pub(crate) struct Installation {
    pub java: Java,
    jars: PathBuf,
    /// In a fixed order, as the class-data archive needs, and relative to `jars`, to fit in Windows' limits.
    class_path: Vec<PathBuf>,
    /// The class-data archive of exactly this Java and these jars. It may not exist yet.
    pub archive: PathBuf,
}

impl Installation {
    pub fn ensure(options: &Options) -> Result<Installation, Error> {
        if KEEPER.is_empty() {
            return Err(Error::NoLauncher);
        }
        let java = Java::find()?;
        let cache = options.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("lineal"))).ok_or(Error::NoCache)?;
        let cache = absolute(&cache).at(&cache)?.join(format!("neo4j-{VERSION}"));
        fs::create_dir_all(&cache).at(&cache)?;

        let jars = match &options.jars {
            Some(named) if named.join("lib").is_dir() => absolute(named.join("lib")).at(named)?,
            Some(named) => absolute(named).at(named)?,
            None => once(&cache, "lib", |jars| fetch(options.repository.as_deref(), jars))?,
        };
        let class_path = list_jars(&jars)?;
        let mut installation = Installation { java, jars, class_path, archive: PathBuf::new() };

        let name = format!("keeper-{}.jar", digest(&(KEEPER_SOURCE, &installation.java.build)));
        let keeper = once(&cache, &name, |jar| fs::write(jar, KEEPER).at(jar))?;
        installation.class_path.push(keeper);
        installation.archive = cache.join(format!("classes-{}.jsa", installation.fingerprint()));
        Ok(installation)
    }

    /// `java`, with Neo4j on its class path.
    pub fn java(&self) -> Command {
        let class_path = env::join_paths(&self.class_path).unwrap_or_else(|_| OsString::from("*"));
        let mut command = self.java.command();
        command.current_dir(&self.jars).env("CLASSPATH", class_path).stdin(Stdio::null());
        command
    }

    /// The JVM ignores an archive once a jar's time has changed, so the times are part of its name.
    fn fingerprint(&self) -> String {
        let changed = |jar| fs::metadata(self.jars.join(jar)).and_then(|file| file.modified()).ok();
        digest(&self.class_path.iter().map(|jar| (jar, changed(jar))).collect::<Vec<_>>())
    }
}

/// The entry `name` of the cache. If it is missing, `make` is given the path to create.
fn once(cache: &Path, name: &str, make: impl FnOnce(&Path) -> Result<(), Error>) -> Result<PathBuf, Error> {
    let entry = cache.join(name);
    if !entry.exists() {
        let _lock = lock(&cache.join("install.lock"))?;
        if !entry.exists() {
            let scratch = tempfile::tempdir_in(cache).at(cache)?;
            let made = scratch.path().join(name);
            make(&made)?;
            fs::rename(&made, &entry).at(&entry)?;
        }
    }
    Ok(entry)
}

fn list_jars(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let names = || fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into())).collect::<io::Result<_>>();
    let mut jars: Vec<PathBuf> = names().unwrap_or_default();
    jars.retain(|name| name.extension().is_some_and(|extension| extension == "jar"));
    jars.sort();
    let is_server = |name: &PathBuf| name.to_string_lossy().starts_with("neo4j-dbms-5.26.");
    if jars.iter().any(is_server) { Ok(jars) } else { Err(Error::NoJars(folder.to_owned())) }
}

/// Only names cache entries, so a hash that changes with the compiler costs one rebuild and no more.
fn digest(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
