//! The projects of SSISDB, each as its `.ispac` and the values that the server gives to its parameters.

use std::collections::{BTreeMap, BTreeSet};

use lineal_readers::archive::Archive;
use lineal_readers::crawl::path_step;
use lineal_readers::format::FORMATS;
use quick_xml::escape::escape;

use crate::databases::Error;
use crate::databases::catalog::Crawler;
use crate::databases::dialect::literal;

const PROJECTS: &str = include_str!("../queries/sqlserver/projects.sql");
const VALUES: &str = include_str!("../queries/sqlserver/project_values.sql");

/// By package, which is empty for the whole project, and parameter. Each environment may give another value.
type Values = BTreeMap<(String, String), BTreeSet<String>>;

/// The property that a parameter sets, as a configuration names it. `CM.Sales.ServerName` is of a connection manager.
fn property(package: &str, parameter: &str) -> String {
    match parameter.strip_prefix("CM.").and_then(|rest| rest.rsplit_once('.')) {
        Some((manager, property)) => format!(r"\Package.Connections[{manager}].Properties[{property}]"),
        None if package.is_empty() => format!(r"\Package.Variables[$Project::{parameter}].Properties[Value]"),
        None => format!(r"\Package.Variables[$Package::{parameter}].Properties[Value]"),
    }
}

impl Crawler<'_> {
    pub(super) async fn packages(&mut self, database: &str) -> Result<(), Error> {
        let mut values: BTreeMap<String, Values> = BTreeMap::new();
        for [project, package, parameter, value] in self.session.texts(VALUES).await? {
            values.entry(project).or_default().entry((package, parameter)).or_default().insert(value);
        }
        for [id, folder, name] in self.session.texts(PROJECTS).await? {
            if !self.wants(&[database, &folder, &name]) {
                continue;
            }
            let (what, path) = (
                format!("The project {folder}/{name}"),
                format!("{database}/{}/{}.ispac", path_step(&folder), path_step(&name)),
            );
            let sql = format!(
                "EXEC [catalog].get_project @folder_name = {}, @project_name = {}",
                literal(&folder),
                literal(&name)
            );
            let fetched = self.session.bytes(&sql).await;
            let Some([bytes]) = self.unless_denied(&what, fetched)?.and_then(|mut rows| rows.pop()) else { continue };
            let ssis = FORMATS.iter().find(|format| format.archives.contains(&"ispac")).expect("SSIS is a format");
            match Archive::open(bytes).and_then(|mut archive| (ssis.unpack)(&mut archive)) {
                Ok(entries) => entries.iter().for_each(|(entry, text)| self.add(&format!("{path}/{entry}"), text)),
                Err(reason) => self.crawl.warnings.push(format!("{what} was not read. {reason}")),
            }
            if let Some(values) = values.remove(&id) {
                let text = self.configuration(&what, values);
                self.add(&format!("{path}/@Catalog.dtsConfig"), &text);
            }
        }
        Ok(())
    }

    fn configuration(&mut self, what: &str, values: Values) -> String {
        let mut text = String::from("<CatalogValues>\n");
        for ((package, parameter), mut values) in values {
            let (Some(value), true) = (values.pop_first(), values.is_empty()) else {
                self.crawl.warnings.push(format!(
                    "{what} has environments that give {parameter} different values, so the one saved in the project \
                     is used. Give the right one under [mappings]."
                ));
                continue;
            };
            let scope = if package.is_empty() { String::new() } else { format!(r#" Package="{}""#, escape(&package)) };
            text += &format!(
                "  <Configuration{scope} Path=\"{}\"><ConfiguredValue>{}</ConfiguredValue></Configuration>\n",
                escape(property(&package, &parameter)),
                escape(lineal_readers::mask("", &value))
            );
        }
        text + "</CatalogValues>\n"
    }
}
