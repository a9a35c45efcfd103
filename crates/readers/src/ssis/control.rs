//! Control flow: containers, the order of their tasks, loops and event handlers.

use lineal_model::{Kind, Source, fold};
use rustc_hash::FxHashMap;

use super::design::{Design, Shape};
use super::dts;
use super::run::{Run, Task};
use super::variables::{Assignment, Assignments, Setting};
use crate::xml::Node;

impl<'a> Run<'a, '_> {
    /// Reads a package, container or task with all that it holds, and returns the design of its inside.
    pub fn container(&mut self, task: &Task<'a>) -> Design {
        let (declared, first_link) = (self.enter(task), self.out.links().len());
        self.each_item(task);
        if let Some(data) = dts::data(task.node) {
            self.task(task, data);
        }
        let mut design = self.sequence(task);
        for handler in dts::members(task.node, "EventHandler") {
            let (after, name) = (self.assignments.clone(), dts::get(handler, "EventName"));
            let path = format!("{}.EventHandlers[{name}]", task.path);
            let shape = self.child(task, handler, &name, path, design.shapes.len());
            design.shapes.extend(Some(shape).filter(|shape| !shape.inside.shapes.is_empty()));
            self.assignments = after;
        }
        if dts::is_true(&dts::get(task.node, "Disabled")) {
            self.describe(task.key, "disabled", "true");
            // It moves no data until someone enables it, as an expression or an operator may.
            self.out.guess_links_from(first_link);
        }
        self.leave(declared);
        design
    }

    fn child(&mut self, parent: &Task<'a>, node: Node<'a>, name: &str, path: String, ordinal: usize) -> Shape {
        let class = class(node);
        let (draft, identity) = self.define_apart(parent.key, Kind::Task, name, "");
        draft.at(node.place()).position(ordinal).detail("type", &class);
        let description = dts::get(node, "Description");
        let key = draft.detail("description", if description.starts_with(&class) { "" } else { &description }).key;
        let task = Task { node, key, name: name.into(), id: parent.child_id(Kind::Task, &identity), path };
        let inside = self.container(&task);
        Shape { name: task.name, id: task.id, class, saved_as: reference(node), inside }
    }

    /// Reads a container's tasks, each with the assignments that the tasks before it leave.
    fn sequence(&mut self, container: &Task<'a>) -> Design {
        let nodes = dts::members(container.node, "Executable");
        let index: FxHashMap<_, _> = nodes.iter().enumerate().map(|(at, &node)| (fold(&reference(node)), at)).collect();
        let mut design = Design::default();
        let (mut before, mut is_last) = (vec![Vec::new(); nodes.len()], vec![true; nodes.len()]);
        for constraint in dts::members(container.node, "PrecedenceConstraint") {
            let end = |name: &str, is_from: bool| {
                let mut cited = constraint.all("Executable").into_iter();
                let cited = cited.find(|end| dts::is_true(&dts::get(*end, "IsFrom")) == is_from);
                index.get(&fold(&constraint.attribute(name).or_else(|| cited?.attribute("IDREF"))?)).copied()
            };
            if let Some((from, to)) = end("From", true).zip(end("To", false)) {
                design.paths.push((from, to, condition(constraint)));
                before[to].push(from);
                is_last[from] = false;
            }
        }

        let start = self.assignments.clone();
        let mut done: Vec<Option<(Shape, Assignments)>> = nodes.iter().map(|_| None).collect();
        let joined = |done: &[Option<(Shape, Assignments)>], ways: &[usize]| {
            let mut ways = ways.iter().filter_map(|&at| done[at].as_ref()).map(|(_, left)| left);
            let mut all = ways.next().unwrap_or(&start).clone();
            ways.for_each(|way| all.merge(way));
            all
        };
        for (ordinal, at) in design.order(nodes.len()).into_iter().enumerate() {
            self.assignments = joined(&done, &before[at]);
            let name = dts::name(nodes[at]);
            let shape = self.child(container, nodes[at], &name, format!(r"{}\{name}", container.path), ordinal);
            done[at] = Some((shape, std::mem::take(&mut self.assignments)));
        }
        self.assignments = joined(&done, &(0..nodes.len()).filter(|&at| is_last[at]).collect::<Vec<_>>());
        design.shapes = done.into_iter().flatten().map(|(shape, _)| shape).collect();
        design
    }

    /// Gives a Foreach loop's variables what its enumerator yields.
    fn each_item(&mut self, task: &Task<'a>) {
        let Some((enumerator, data)) = task.node.find("ForEachEnumerator").and_then(|one| Some((one, dts::data(one)?)))
        else {
            return;
        };
        let rows = data.attribute("VarName").map(|name| self.variable_rows(&name)).unwrap_or_default();
        let listed = data.attribute("VariableName").map(|name| self.variable_sources(&name)).unwrap_or_default();
        let sample = self.file_pattern(task, enumerator, data);
        for mapping in dts::members(task.node, "ForEachVariableMapping") {
            let position: usize = dts::get(mapping, "ValueIndex").parse().unwrap_or_default();
            let columns = rows.iter().filter_map(|rows| rows.columns.get(position));
            let sources: Vec<Source> = columns.flat_map(|column| &column.sources).chain(&listed).copied().collect();
            let assignment = Assignment { sample: sample.clone(), ..Assignment::default() };
            self.assign(&dts::get(mapping, "VariableName"), &sources, assignment, task.evidence().at(mapping.place()));
        }
    }

    /// What a file enumerator looks for, in the form that it hands names on.
    fn file_pattern(&self, task: &Task, enumerator: Node, data: Node) -> Option<String> {
        let saved = |name: &str| data.children().find_map(|property| property.attribute_code(name));
        let path = format!("{}.ForEachEnumerator", task.path);
        let pattern = self.property(enumerator, &path, "FileSpec", saved("FileSpec"))?;
        let folder = self.property(enumerator, &path, "Directory", saved("Folder"));
        let folder = folder.as_ref().map_or(".", Setting::text).trim_end_matches(['\\', '/']);
        Some(match saved("FileNameRetrievalType").as_ref().map(|form| form.text()) {
            Some("1") => pattern.text().into(),
            Some("2") => pattern.text().rsplit_once('.').map_or(pattern.text(), |(stem, _)| stem).into(),
            _ => format!(r"{folder}\{}", pattern.text()),
        })
    }
}

/// What constraints and the saved layout call a task.
pub fn reference(node: Node) -> String {
    node.attribute("refId").unwrap_or_else(|| dts::get(node, "DTSID")).into()
}

/// What a precedence constraint asks for, besides success.
fn condition(constraint: Node) -> String {
    let outcome = match &*dts::get(constraint, "Value") {
        "1" => "Failure",
        "2" => "Completion",
        _ => "",
    };
    let (expression, stated) =
        (dts::get(constraint, "Expression"), if outcome.is_empty() { "Success" } else { outcome });
    match &*dts::get(constraint, "EvalOp") {
        "1" => expression.into(),
        "3" => format!("{stated} and {expression}"),
        "4" => format!("{stated} or {expression}"),
        _ => outcome.into(),
    }
}

/// The kind of a task in words, such as `Execute SQL`.
fn class(node: Node) -> String {
    let stated = dts::get(node, "ExecutableType");
    match (node.name(), &*stated.to_uppercase(), dts::data(node).map(Node::name)) {
        ("EventHandler", ..) => "Event Handler".into(),
        (_, "STOCK:SEQUENCE", _) => "Sequence".into(),
        (_, "STOCK:FOREACHLOOP", _) => "Foreach Loop".into(),
        (_, "STOCK:FORLOOP", _) => "For Loop".into(),
        (.., Some("pipeline")) => "Data Flow".into(),
        (.., Some("ExecutePackageTask")) => "Execute Package".into(),
        _ => words(&stated).trim_end_matches(" Task").into(),
    }
}

/// `Execute SQL Task` for a class such as `Microsoft.ExecuteSQLTask, Version=10.0.0.0`.
pub fn words(class: &str) -> String {
    let names = class.split(',').next().unwrap_or_default().rsplit('.');
    let name: Vec<char> =
        names.into_iter().find(|name| name.parse::<u32>().is_err()).unwrap_or_default().chars().collect();
    let mut words = String::new();
    for (at, &letter) in name.iter().enumerate() {
        let starts =
            at > 0 && (name[at - 1].is_lowercase() || name.get(at + 1).is_some_and(|next| next.is_lowercase()));
        words.extend((starts && letter.is_uppercase()).then_some(' ').into_iter().chain([letter]));
    }
    words
}
