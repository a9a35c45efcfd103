//! A report: its parameters, variables and datasets.

use lineal_model::{Evidence, Fragment, Kind, Role, Source};

use super::dataset::{Binder, Dataset};
use super::expression::{Names, UNKNOWN, fill};
use super::items::{self, Items};
use super::library::{File, Library};
use crate::format::Estate;
use crate::xml::Node;

pub fn bind(file: &File, library: &Library, estate: &Estate, out: &mut Fragment) {
    let (root, report) = (file.root, file.key);
    let mut names = Names::default();
    let parameters = root.all("ReportParameters/ReportParameter");
    for (position, parameter) in parameters.iter().enumerate() {
        let name = parameter.attribute("Name").unwrap_or_default();
        let draft = out.define(report, Kind::Parameter, &name).at(parameter.place()).position(position);
        names.parameters.insert(&name, draft.detail("prompt", parameter.value("Prompt").unwrap_or_default()).key);
    }
    let datasets = root.all("DataSets/DataSet");
    for &node in &datasets {
        let name = node.attribute("Name").unwrap_or_default();
        let key = out.define(report, Kind::Dataset, &name).at(node.place()).key;
        out.feeds(key, report, Evidence::new(key, node.place()));
        names.datasets.push(Dataset::declare(node, &name, key, out));
    }
    items::declare(root, report, &mut names, out);

    for (node, dataset) in datasets.into_iter().zip(&names.datasets) {
        Binder { file, library, estate, names: &names, dataset }.bind(node, out);
    }
    parameters.into_iter().for_each(|parameter| bind_parameter(parameter, &names, out));
    Items { file, library, names: &names, out }.bind();
}

/// A parameter takes its value from its default, or from the list that people choose in.
fn bind_parameter(parameter: Node, names: &Names, out: &mut Fragment) {
    let Some(&key) = parameter.attribute("Name").and_then(|name| names.parameters.get(&name)) else { return };
    for node in parameter.descendants() {
        fill(&names.uses(node, None, out), key, key, out);
        let Some(dataset) = node.parent().and_then(|reference| names.dataset(&reference.value("DataSetName")?)) else {
            continue;
        };
        let evidence = Evidence::new(key, node.place());
        match (node.name(), dataset.fields.get(node.text().trim())) {
            ("ValueField", Some(&field)) => out.derives(Source::identity(field), key, evidence),
            ("LabelField", Some(&field)) => out.influences(field, Role::Filter, key, evidence),
            ("ValueField" | "LabelField", None) => {
                out.report(
                    UNKNOWN.at(node.place(), format!("The dataset {} has no field {}.", dataset.name, node.text())),
                );
            }
            _ => {}
        }
    }
}
