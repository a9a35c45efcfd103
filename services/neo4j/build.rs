//! Compiles `java/Keeper.java` for `src/install.rs` to embed, so that running lineal takes only a Java runtime.
//!
//! With no JDK the jar is left empty: such a build can still use a Neo4j of the user's own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCE: &str = "java/Keeper.java";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let at_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join("java"));
    let mut said = String::new();
    for java in at_home.into_iter().chain(["java".into()]) {
        match build(&java, &out) {
            Ok(()) => return Ok(()),
            Err(error) => said = error.to_string(),
        }
    }
    println!("cargo::rerun-if-env-changed=JAVA_HOME\ncargo::rerun-if-env-changed=PATH");
    println!("cargo::warning=This lineal will have no private Neo4j: that takes a JDK, version 17 or later.");
    said.lines().for_each(|line| println!("cargo::warning={line}"));
    fs::write(out.join("keeper.jar"), [])
}

/// Runs the JDK's tools as modules, since some packages of Java have those but not their programs.
fn build(java: &Path, out: &Path) -> io::Result<()> {
    let mut compile = Command::new(java);
    compile.args(["-m", "jdk.compiler/com.sun.tools.javac.Main", "--release", "17", SOURCE, "-d"]).arg(out);
    let mut pack = Command::new(java);
    pack.args(["-m", "jdk.jartool/sun.tools.jar.Main", "cf", "keeper.jar", "Keeper.class"]).current_dir(out);
    for mut step in [compile, pack] {
        let output = step.output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&[output.stdout, output.stderr].concat())));
        }
    }
    Ok(())
}
