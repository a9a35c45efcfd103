//! Finding a Java that can run Neo4j.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::Error;

const OLDEST: u32 = 17;

#[derive(Clone, Debug)]
pub(crate) struct Java {
    program: PathBuf,
    /// What `java -version` prints. It tells one build from another.
    pub build: String,
}

impl Java {
    /// The Java of `JAVA_HOME`, else the one on the path.
    pub fn find() -> Result<Java, Error> {
        let at_home = env::var_os("JAVA_HOME").and_then(|home| std::path::absolute(home).ok());
        let mut programs = at_home.map(|home| home.join("bin").join("java")).into_iter().chain(["java".into()]);
        let java = programs.find_map(Java::at).ok_or(Error::NoJava)?;
        match version(&java.build) {
            Some((major, name)) if major < OLDEST => Err(Error::OldJava(name.to_owned())),
            _ => Ok(java),
        }
    }

    fn at(program: PathBuf) -> Option<Java> {
        let output = Command::new(&program).arg("-version").stdin(Stdio::null()).output().ok()?;
        output.status.success().then(|| Java { program, build: String::from_utf8_lossy(&output.stderr).into_owned() })
    }

    /// Whether it has the archive of its own classes, which ours builds on. A trimmed runtime may not, and then refuses
    /// to start if it is asked to write one.
    pub fn shares_classes(&self) -> bool {
        self.build.contains(", sharing")
    }

    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }
}

/// The major number and the whole version. Java 8 calls itself 1.8, which is rightly less than 17.
fn version(build: &str) -> Option<(u32, &str)> {
    let name = build.split_once(" version \"")?.1.split('"').next()?;
    Some((name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?, name))
}

#[cfg(test)]
mod tests {
    use super::{Java, version};

    #[test]
    fn a_trimmed_runtime_is_not_asked_to_archive_classes() {
        let java =
            |mode| Java { program: "java".into(), build: format!("OpenJDK 64-Bit Server VM (build 17, {mode})") };
        assert!(java("mixed mode, sharing").shares_classes() && !java("mixed mode").shares_classes());
    }

    #[test]
    fn reads_each_style_of_version() {
        assert_eq!(version("openjdk version \"17.0.15\" 2025-04-15\n"), Some((17, "17.0.15")));
        assert_eq!(version("java version \"1.8.0_401\"\n"), Some((1, "1.8.0_401")));
        assert_eq!(version("Picked up JAVA_TOOL_OPTIONS: -Dx\nopenjdk version \"25-ea\"\n"), Some((25, "25-ea")));
        assert_eq!(version("something else"), None);
    }
}
