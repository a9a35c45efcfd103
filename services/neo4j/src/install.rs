//! What is fetched and built once for each user: Neo4j's jars and our launcher.
//!
//! Each is made in a temporary folder under a lock and then renamed, so it is there whole or not at all.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use crate::error::{At, Error};
use crate::files::lock;
use crate::java::Java;
use crate::{Options, VERSION};

const POM: &str = include_str!("../java/pom.xml");
const KEEPER: &str = include_str!("../java/Keeper.java");
const COPY_DEPENDENCIES: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";

#[derive(Clone, Debug)]
pub(crate) struct Installation {
    java: Java,
    jars: PathBuf,
    /// In a fixed order, as the class-data archive needs, and relative to `jars`, to fit in Windows' limits.
    class_path: Vec<PathBuf>,
    /// The class-data archive of exactly this Java and these jars. It may not exist yet.
    pub archive: PathBuf,
}

impl Installation {
    pub fn ensure(options: &Options) -> Result<Installation, Error> {
        let java = Java::find()?;
        let cache = options.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("lineal"))).ok_or(Error::NoCache)?;
        let cache = absolute(&cache).at(&cache)?.join(format!("neo4j-{VERSION}"));
        fs::create_dir_all(&cache).at(&cache)?;

        let jars = match &options.jars {
            Some(named) if named.join("lib").is_dir() => absolute(named.join("lib")).at(named)?,
            Some(named) => absolute(named).at(named)?,
            None => once(&cache, "lib", fetch)?,
        };
        let class_path = list_jars(&jars)?;
        let mut installation = Installation { java, jars, class_path, archive: PathBuf::new() };

        let name = format!("keeper-{}.jar", digest(&(KEEPER, &installation.java.build)));
        let keeper = once(&cache, &name, |scratch, jar| installation.build_keeper(scratch, jar))?;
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

    /// Runs the JDK's tools as modules, since some packages of Java have those but not their programs.
    fn build_keeper(&self, scratch: &Path, jar: &Path) -> Result<(), Error> {
        let source = scratch.join("Keeper.java");
        fs::write(&source, KEEPER).at(&source)?;
        let class_path = env::join_paths(&self.class_path).map_err(|error| Error::Build(error.to_string()))?;
        let mut compile = self.java();
        compile.args(["-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none", "-cp"]).arg(class_path).arg(&source);
        let mut pack = self.java();
        pack.args(["-m", "jdk.jartool/sun.tools.jar.Main", "cf"]).arg(jar).arg("-C").arg(scratch).arg("Keeper.class");
        for mut step in [compile, pack] {
            let output = step.output().at("java")?;
            match printed(&output) {
                _ if output.status.success() => {}
                text if text.contains("FindException") => return Err(Error::NoCompiler),
                text => return Err(Error::Build(text)),
            }
        }
        Ok(())
    }
}

/// The entry `name` of the cache. If it is missing, `make` is given a scratch folder and the path to create.
fn once(cache: &Path, name: &str, make: impl FnOnce(&Path, &Path) -> Result<(), Error>) -> Result<PathBuf, Error> {
    let entry = cache.join(name);
    if !entry.exists() {
        let _lock = lock(&cache.join("install.lock"))?;
        if !entry.exists() {
            let scratch = tempfile::tempdir_in(cache).at(cache)?;
            let made = scratch.path().join(name);
            make(scratch.path(), &made)?;
            fs::rename(&made, &entry).at(&entry)?;
        }
    }
    Ok(entry)
}

fn fetch(scratch: &Path, jars: &Path) -> Result<(), Error> {
    fs::write(scratch.join("pom.xml"), POM).at(scratch)?;
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven.current_dir(scratch).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    maven.args(["--batch-mode", "--quiet", COPY_DEPENDENCIES, "-DincludeScope=runtime", "-DoutputDirectory=lib"]);
    let child = match maven.arg(format!("-Dneo4j.version={VERSION}")).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Error::NoMaven),
        other => other.at("mvn")?,
    };
    tracing::info!("Fetching Neo4j {VERSION} with Maven (125 MB, only this once)");
    let output = child.wait_with_output().at("mvn")?;
    if output.status.success() && jars.is_dir() {
        return Ok(());
    }
    let text = printed(&output);
    Err(Error::Fetch(text.lines().find(|line| line.contains("ERROR")).unwrap_or(&text).to_owned()))
}

fn list_jars(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let names = || fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into())).collect::<io::Result<_>>();
    let mut jars: Vec<PathBuf> = names().unwrap_or_default();
    jars.retain(|name| name.extension().is_some_and(|extension| extension == "jar"));
    jars.sort();
    let is_server = |name: &PathBuf| name.to_string_lossy().starts_with("neo4j-dbms-5.26.");
    if jars.iter().any(is_server) { Ok(jars) } else { Err(Error::NoJars(folder.to_owned())) }
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).trim().to_owned()
}

/// Only names cache entries, so a hash that changes with the compiler costs one rebuild and no more.
fn digest(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
