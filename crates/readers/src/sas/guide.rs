//! Enterprise Guide projects: their tasks, in the order in which a run of the project takes them.

use std::sync::Arc;

use lineal_model::{Document, DocumentId, Fragment, Key, Kind, Place, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::MISSING_INCLUDE;
use super::macros::{Autocall, Parsed};
use crate::xml::{Node, Xml};

pub struct Task {
    name: Str,
    id: Str,
    pub place: Place,
    pub code: Arc<Parsed>,
}

impl Task {
    pub fn declare(&self, project: &Document, out: &mut Fragment) -> Key {
        let file = project.folder().rsplit('/').next().unwrap_or_default();
        let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let draft = out.define_as(Key::ROOT, Kind::Project, name, &fold(file)).at(project.whole());
        let parent = draft.detail("tool", "SAS Enterprise Guide").key;
        out.define_as(parent, Kind::Program, &self.name, &self.id).at(self.place).key
    }
}

pub fn is_inside(document: &Document) -> bool {
    fold(&document.path).contains(".egp/")
}

/// The ids of the process flows' items, each after those that it depends on.
fn order(root: Node) -> Vec<String> {
    let processes = root.descendants().filter(|node| node.name() == "Process");
    let listed = processes.filter_map(|process| {
        let needs: Vec<String> =
            process.all("Dependencies/DepID").into_iter().map(|id| id.text().into_owned()).collect();
        Some((process.value("Element/ID")?.into_owned(), needs))
    });
    let listed: Vec<(String, Vec<String>)> = listed.collect();
    let needs: FxHashMap<&String, &Vec<String>> = listed.iter().map(|(id, needs)| (id, needs)).collect();
    let (mut ordered, mut entered) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(&String, bool)> = listed.iter().rev().map(|(id, _)| (id, false)).collect();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            ordered.push(id.clone());
        } else if entered.insert(id) {
            pending.push((id, true));
            pending.extend(needs.get(id).into_iter().flat_map(|own| own.iter().rev()).map(|need| (need, false)));
        }
    }
    ordered
}

/// A task's code is its embedded program, or the scanned file that it links to, or else what it last submitted.
pub fn tasks(
    document: &Document,
    programs: &FxHashMap<DocumentId, Arc<Parsed>>,
    autocall: &Autocall,
    out: &mut Fragment,
) -> Vec<Task> {
    let Ok(xml) = Xml::parse(document).map_err(|diagnostic| out.report(diagnostic)) else { return Vec::new() };
    let elements = xml.root().all("Elements/Element");
    let submitted = elements.iter().filter_map(|element| {
        let task = element.value("Code/Parent").or_else(|| element.value("Element/InputIDs"))?;
        Some((
            task,
            element
                .find("Code/TaskCode")
                .or_else(|| element.find("TextElement/Text").filter(|_| element.find("Code").is_some()))?,
        ))
    });
    let submitted: FxHashMap<_, Node> = submitted.collect();
    let mut tasks = Vec::new();
    for element in &elements {
        let Some((id, name)) = element.value("Element/ID").zip(element.value("Element/Label")) else { continue };
        let embedded = DocumentId::new(&document.scan, &format!("{}/{id}/code.sas", document.folder()));
        let link = element
            .value("CodeTask/DNA")
            .and_then(|dna| Some(dna.split_once("<Name>")?.1.split_once('<')?.0.to_owned()));
        let linked = link.as_ref().and_then(|file| autocall.file(file, document));
        let (place, code) = match (programs.get(&embedded), linked, submitted.get(&id)) {
            (Some(code), ..) => (Place { document: embedded, span: (0..u32::MAX as usize).into() }, code.clone()),
            (_, Some((file, code)), _) => (file.whole(), code.clone()),
            (.., Some(text)) => (text.place(), Arc::new(Parsed::new(&text.code()))),
            _ if element.find("SubmitableElement").is_some() => {
                let missing =
                    MISSING_INCLUDE.at(element.place(), format!("The project holds no code for the task {name}."));
                out.report(if link.is_some() {
                    missing
                } else {
                    missing.with_help("Run the task, and save the project.")
                });
                continue;
            }
            _ => continue,
        };
        tasks.push(Task { name: name.into(), id: id.into(), place, code });
    }
    let positions: FxHashMap<String, usize> = order(xml.root()).into_iter().zip(0..).collect();
    tasks.sort_by_key(|task| positions.get(task.id.as_str()).copied().unwrap_or(usize::MAX));
    tasks
}
