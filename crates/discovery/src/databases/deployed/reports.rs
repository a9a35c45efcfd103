//! The reports, shared datasets and shared data sources of a report server.

use std::collections::BTreeMap;

use lineal_model::Document;
use lineal_readers::xml::Xml;
use quick_xml::escape::escape;

use crate::databases::Error;
use crate::databases::catalog::Crawler;
use crate::databases::session::text;

const ITEMS: &str = include_str!("../queries/sqlserver/reports.sql");
const LINKS: &str = include_str!("../queries/sqlserver/report_links.sql");

/// Whether it is of a `DataSource` or a `DataSet`, the name of that in its item, and the path that it is bound to.
type Link = [String; 3];

/// A definition with its references as the server has them. Binding an item anew does not change its stored text.
fn rebound(definition: String, links: &[Link]) -> String {
    let Ok(xml) = Xml::parse(&Document::new("", "", definition.as_str())) else { return definition };
    let mut edits = BTreeMap::new();
    for [kind, name, target] in links {
        let named = |path| xml.root().all(path).into_iter().find(|one| one.attribute("Name").as_deref() == Some(name));
        let (tag, old) = match kind.as_str() {
            "DataSet" => (
                "SharedDataSetReference",
                named("DataSets/DataSet").and_then(|set| set.find("SharedDataSet/SharedDataSetReference")),
            ),
            _ => {
                let holder = named("DataSources/DataSource").or_else(|| xml.root().find("DataSet/Query"));
                let old = |name| holder?.find(name);
                ("DataSourceReference", old("DataSourceReference").or_else(|| old("ConnectionProperties")))
            }
        };
        edits.extend(old.map(|old| (old.place().span, format!("<{tag}>{}</{tag}>", escape(target)))));
    }
    let mut definition = definition;
    edits.into_iter().rev().for_each(|(span, new)| definition.replace_range(span.range(), &new));
    definition
}

impl Crawler<'_> {
    pub(super) async fn reports(&mut self, database: &str) -> Result<(), Error> {
        let mut links: BTreeMap<String, Vec<Link>> = BTreeMap::new();
        for [item, link @ ..] in self.session.texts::<4>(LINKS).await? {
            links.entry(item).or_default().push(link);
        }
        for [path, sort, content] in self.session.bytes(ITEMS).await? {
            let path = text(&path);
            if !self.wants(&[database].into_iter().chain(path.split('/')).collect::<Vec<_>>()) {
                continue;
            }
            let ending = match &sort[..] {
                b"2" => "rdl",
                b"5" => "rsds",
                b"8" => "rsd",
                _ => {
                    self.crawl
                        .warnings
                        .push(format!("{path} is a Power BI report. Download it into a scanned folder."));
                    continue;
                }
            };
            if content.is_empty() {
                self.crawl.warnings.push(format!("The report server holds no readable definition of {path}."));
                continue;
            }
            let definition = lineal_readers::decode(&content).trim_end_matches('\0').to_owned();
            let definition = links.get(&path).into_iter().fold(definition, |text, links| rebound(text, links));
            self.add(&format!("{database}{path}.{ending}"), &definition);
        }
        Ok(())
    }
}
