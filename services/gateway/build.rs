//! Builds the web app and lists its files for `src/assets.rs` to embed.
//!
//! `LINEAL_WEB_DIST` names a folder that `npm run build` in `services/web` has already made. With it, this needs
//! neither Node nor the network.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// What the app is built from, relative to the repository. `LOCK` is among them.
const SOURCES: &[&str] = &[
    "schema/schema.graphql",
    "services/web/graphiql.html",
    "services/web/index.html",
    "services/web/package.json",
    LOCK,
    "services/web/scripts",
    "services/web/src",
    "services/web/tsconfig.json",
    "services/web/vite.config.ts",
];
const LOCK: &str = "services/web/package-lock.json";

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=LINEAL_WEB_DIST");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let dist = match env::var_os("LINEAL_WEB_DIST") {
        Some(folder) => prebuilt(folder.into()),
        None => build(&out),
    };
    match dist.and_then(|dist| fs::write(out.join("assets.rs"), list(&dist)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn prebuilt(folder: PathBuf) -> io::Result<PathBuf> {
    println!("cargo::rerun-if-changed={}", folder.display());
    if folder.is_absolute() && folder.join("index.html").is_file() {
        return Ok(folder);
    }
    let shown = folder.display();
    Err(io::Error::other(format!("LINEAL_WEB_DIST must be the absolute path of a built web app, and {shown} is not.")))
}

/// Builds a copy of the sources under `out`, so that the checkout may be read-only and is left as it was.
fn build(out: &Path) -> io::Result<PathBuf> {
    let repository = Path::new("../..");
    let web = out.join("services/web");
    // Written last, and inside what `npm ci` removes, so that an install that was cut short is repeated.
    let installed = web.join("node_modules/.lineal-lock");
    let lock = fs::read(repository.join(LOCK))?;

    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", repository.join(source).display());
        let copied = out.join(source);
        if copied.is_dir() {
            fs::remove_dir_all(&copied)?;
        }
        copy(&repository.join(source), &copied)?;
    }
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        npm(&web, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(&installed, lock)?;
    }
    npm(&web, &["run", "build"])?;
    Ok(web.join("dist"))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(to, fs::read(from)?)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    const NODE: &str = "Node.js 20.19 or later, with npm";
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    // Cargo takes this script's standard output as instructions.
    match Command::new(program).args(arguments).current_dir(folder).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(io::Error::other(format!(
            "`npm {}` failed for lineal's web app, as shown above; it needs {NODE} and its registry.",
            arguments.join(" ")
        ))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other(format!(
            "Building lineal's web app needs {NODE}: install it from https://nodejs.org and run cargo again."
        ))),
        Err(error) => Err(error),
    }
}

/// Rust source for the two pages and for every file under `assets`, sorted by name.
fn list(dist: &Path) -> io::Result<String> {
    let mut source = String::new();
    for (constant, page) in [("APP", "index.html"), ("GRAPHIQL", "graphiql.html")] {
        let _ = writeln!(source, "const {constant}: &str = include_str!({:?});", dist.join(page));
    }
    let assets = dist.join("assets");
    let names = fs::read_dir(&assets)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    source.push_str("static FILES: &[(&str, &[u8])] = &[\n");
    for name in names {
        let _ = writeln!(source, "    ({name:?}, include_bytes!({:?})),", assets.join(&name));
    }
    Ok(source + "];\n")
}
