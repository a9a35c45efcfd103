//! Variables and parameters, and the properties that expressions and configurations set from them.

use std::collections::BTreeMap;
use std::rc::Rc;

use lineal_model::{Evidence, Key, Kind, Place, Role, Rowset, Snippet, Source, Str, fold, same_name};
use rustc_hash::FxHashMap;

use super::expression::{Constant, Expr, evaluate};
use super::run::{Run, Task};
use super::{RUN_TIME, dts};
use crate::xml::Node;

/// How many variables may be defined one in terms of the next.
const CHAIN_LIMIT: usize = 64;

pub struct Variable<'a> {
    pub key: Key,
    namespace: Str,
    name: Str,
    /// Its `DTSID`.
    id: Str,
    /// The element that holds its value, from a configuration if one sets it.
    saved: Option<Node<'a>>,
    /// Its value as a mapping gives it, which nothing changes.
    mapped: Option<String>,
    data_type: Type,
    expression: Option<Snippet>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Truth,
    Number,
    Text,
}

impl Variable<'_> {
    fn constant(&self, text: &str) -> Constant {
        let number = || text.trim().parse().map(Constant::Integer).or_else(|_| text.trim().parse().map(Constant::Real));
        match self.data_type {
            Type::Truth => Constant::Truth(dts::is_true(text)),
            Type::Number => number().unwrap_or_else(|_| Constant::Text(text.into())),
            Type::Text => Constant::Text(text.into()),
        }
    }
}

/// What a task gave to a variable.
#[derive(Default)]
pub struct Assignment {
    /// `None` when only a run can tell.
    pub value: Option<Constant>,
    /// Stands in for an unknown value where the saved one says nothing, as a loop's `*.csv` does for a file's name.
    pub sample: Option<String>,
    /// The rows that an object variable holds.
    pub rows: Rowset,
    /// The member that stands for this value.
    pub member: Option<Key>,
}

/// For each variable, the assignments that may be the last one at this point of a run.
#[derive(Clone, Default)]
pub struct Assignments(BTreeMap<Key, Vec<Rc<Assignment>>>);

impl Assignments {
    /// Takes in another way to reach the same point.
    pub fn merge(&mut self, other: &Assignments) {
        for (&key, theirs) in &other.0 {
            let own = self.0.entry(key).or_default();
            for assignment in theirs {
                if !own.iter().any(|known| Rc::ptr_eq(known, assignment)) {
                    own.push(assignment.clone());
                }
            }
        }
    }

    fn of(&self, variable: &Variable) -> &[Rc<Assignment>] {
        self.0.get(&variable.key).map_or(&[], Vec::as_slice)
    }
}

/// One evaluation, in which each variable is worked out once.
#[derive(Default)]
struct Evaluation {
    values: FxHashMap<Key, Option<Constant>>,
    depth: usize,
    /// Whether a saved value stood in for one that only a run can tell.
    varies: bool,
    /// Whether an empty stand-in becomes a SQL variable, which keeps the statement around it whole.
    gaps: bool,
}

/// The text of a property.
#[derive(Clone)]
pub struct Setting {
    pub code: Snippet,
    /// Whether a run may give it another value.
    pub varies: bool,
    /// What else it could be read as, when it varies.
    pub alternatives: Vec<Snippet>,
}

impl Setting {
    pub fn fixed(code: Snippet) -> Self {
        Self { code, varies: false, alternatives: Vec::new() }
    }

    pub fn text(&self) -> &str {
        self.code.text().trim()
    }

    /// The first reading that is `usable`, or else the first.
    pub fn prefer(mut self, usable: impl Fn(&Snippet) -> bool) -> Self {
        if !self.alternatives.is_empty() && !usable(&self.code) {
            self.code = self.alternatives.iter().find(|other| usable(other)).cloned().unwrap_or(self.code);
        }
        self
    }
}

impl<'a> Run<'a, '_> {
    pub fn declare_project_parameters(&mut self) {
        for parameter in self.solution.shared(self.package, "params").into_iter().flat_map(|root| root.all("Parameter"))
        {
            let (Some(name), Some(properties)) = (parameter.attribute("Name"), parameter.find("Properties")) else {
                continue;
            };
            let saved = properties.children().find(|one| one.attribute("Name").as_deref() == Some("Value"));
            let path = fold(&format!(r"\Package.Variables[$Project::{name}].Properties[Value]"));
            let saved = self.configured.get(&path).copied().or(saved);
            let data_type = match dts::get(properties, "DataType").parse() {
                Ok(3) => Type::Truth,
                Ok(5..=15) => Type::Number,
                _ => Type::Text,
            };
            let draft = self.out.define(self.package.parent, Kind::Parameter, &name).at(parameter.place());
            let key = draft.detail("description", dts::get(properties, "Description").trim()).key;
            self.declare(Variable {
                key,
                mapped: self.mapped("$Project", &name),
                namespace: "$Project".into(),
                name: name.into(),
                id: dts::get(properties, "ID").trim().into(),
                saved,
                data_type,
                expression: None,
                place: parameter.place(),
            });
        }
    }

    /// Brings a task's variables into scope, and returns what [`Run::leave`] needs to take them out again.
    pub fn enter(&mut self, task: &Task<'a>) -> Vec<Str> {
        let mut declared = Vec::new();
        for node in ["PackageParameter", "Variable"].into_iter().flat_map(|kind| dts::members(task.node, kind)) {
            let (kind, namespace) = match node.name() {
                "Variable" => (Kind::Variable, dts::get(node, "Namespace")),
                _ => (Kind::Parameter, "$Package".into()),
            };
            if namespace == "System" {
                continue;
            }
            let name = dts::name(node);
            let saved = node.find("VariableValue").or_else(|| node.find("Property"));
            let data_type = match saved.and_then(|saved| saved.attribute("DataType")?.parse().ok()) {
                Some(11) => Type::Truth,
                Some(2..=6 | 14 | 16..=21) => Type::Number,
                _ => Type::Text,
            };
            let expression =
                dts::code(node, "Expression").filter(|_| dts::is_true(&dts::get(node, "EvaluateAsExpression")));
            let configured = [format!("{namespace}::{name}"), name.to_string()].into_iter().find_map(|name| {
                let path = |end: &str| fold(&format!("{}.Variables[{name}].{end}", task.path));
                ["Properties[Value]", "Value"].into_iter().find_map(|end| self.configured.get(&path(end)).copied())
            });
            let draft = self.define_apart(task.key, kind, &name, &namespace).0.at(node.place());
            draft.detail("expression", expression.as_ref().map_or("", Snippet::text));
            let key = draft.detail("description", dts::get(node, "Description")).key;
            declared.push(self.declare(Variable {
                key,
                mapped: self.mapped(&namespace, &name),
                namespace: namespace.into(),
                name: name.into(),
                id: dts::get(node, "DTSID").into(),
                saved: configured.or(saved),
                data_type,
                expression,
                place: node.place(),
            }));
        }
        let own: Vec<_> = declared.iter().filter_map(|name| self.variables.get(name)?.last().cloned()).collect();
        for variable in own {
            let Some(code) = &variable.expression else { continue };
            for source in self.expression_sources(code.text()) {
                self.out.derives(source, variable.key, Evidence::new(variable.key, code.whole()));
            }
        }
        declared
    }

    pub fn leave(&mut self, declared: Vec<Str>) {
        declared.iter().for_each(|name| _ = self.variables.get_mut(name).and_then(Vec::pop));
    }

    fn declare(&mut self, variable: Variable<'a>) -> Str {
        let name = fold(&variable.name);
        let value = variable.mapped.clone().or_else(|| variable.saved.map(|saved| saved.text().trim().into()));
        self.describe(variable.key, "value", value.unwrap_or_default());
        self.variables.entry(name.clone()).or_default().push(Rc::new(variable));
        name
    }

    fn mapped(&self, namespace: &str, name: &str) -> Option<String> {
        let (mappings, package) = (self.catalog.directory().mappings(), self.package.document.stem());
        let names = [format!("{package}/{namespace}::{name}"), format!("{namespace}::{name}"), name.into()];
        names.iter().find_map(|name| mappings.value(name)).map(String::from)
    }

    /// The variable that `User::x`, `x` or a `DTSID` stands for here.
    pub fn variable(&self, reference: &str) -> Option<Rc<Variable<'a>>> {
        let reference = reference.trim();
        if reference.starts_with('{') {
            let named = self.variables.values().flatten().filter(|one| one.id.eq_ignore_ascii_case(reference));
            return named.min_by_key(|one| one.key).cloned();
        }
        let (namespace, name) = reference.rsplit_once("::").unwrap_or(("", reference));
        let fits = |one: &&Rc<Variable>| namespace.is_empty() || same_name(&one.namespace, namespace);
        let candidates = self.variables.get(&fold(name))?.iter().filter(fits);
        candidates.max_by_key(|one| one.name == name).cloned()
    }

    /// The members that hold a variable's value at this point.
    pub fn variable_sources(&self, reference: &str) -> Vec<Source> {
        let Some(variable) = self.variable(reference) else { return Vec::new() };
        match self.assignments.of(&variable) {
            [] => vec![Source::identity(variable.key)],
            assignments => assignments.iter().filter_map(|one| one.member).map(Source::identity).collect(),
        }
    }

    /// The sources of an expression over variables.
    pub fn expression_sources(&self, text: &str) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut visit = |reference: &Expr, role| {
            if let Expr::Variable(name) = reference {
                sources.extend(self.variable_sources(name).into_iter().map(|source| source.through(role)));
            }
        };
        Expr::parse(text).inspect(|expr| expr.references(Role::Identity, &mut visit));
        sources
    }

    /// The rows that an object variable may hold.
    pub fn variable_rows(&self, reference: &str) -> Vec<Rowset> {
        let rows = |variable: Rc<Variable>| self.assignments.of(&variable).iter().map(|one| one.rows.clone()).collect();
        self.variable(reference).map(rows).unwrap_or_default()
    }

    /// Records that `by` gives a variable a value. The first to do so fills the variable's own element and each later
    /// one a member of its own, so that a variable that is used twice does not join what goes through it.
    pub fn assign(&mut self, reference: &str, sources: &[Source], assignment: Assignment, by: Evidence) {
        let (Some(variable), Some(owner)) = (self.variable(reference), by.via) else { return };
        let member = match self.assigned.insert(variable.key) {
            true => variable.key,
            false => self.out.define(owner, Kind::Variable, &variable.name).at(by.place).key,
        };
        sources.iter().filter(|source| source.key != member).for_each(|&source| self.out.derives(source, member, by));
        self.assignments.0.insert(variable.key, vec![Rc::new(Assignment { member: Some(member), ..assignment })]);
    }

    /// The value of an expression, if no run can change it.
    pub fn constant(&self, text: &str) -> Option<Constant> {
        let mut evaluation = Evaluation::default();
        self.evaluate(text, &mut evaluation).filter(|_| !evaluation.varies)
    }

    fn evaluate(&self, text: &str, evaluation: &mut Evaluation) -> Option<Constant> {
        evaluate(&Expr::parse(text)?, &mut |name| match self.variable(name) {
            Some(variable) => self.value(&variable, evaluation),
            None if name == "System::PackageName" => Some(Constant::Text(dts::name(self.package.root).into())),
            None => self.catalog.directory().mappings().value(name).map(|value| Constant::Text(value.into())),
        })
    }

    fn value(&self, variable: &Variable, evaluation: &mut Evaluation) -> Option<Constant> {
        if let Some(mapped) = &variable.mapped {
            return Some(variable.constant(mapped));
        }
        if let Some(known) = evaluation.values.get(&variable.key) {
            return known.clone();
        }
        evaluation.values.insert(variable.key, None);
        let saved = variable.saved.map(Node::text).unwrap_or_default();
        let assignments = self.assignments.of(variable);
        let known = match (&variable.expression, assignments) {
            (Some(_), _) if evaluation.depth == CHAIN_LIMIT => None,
            (Some(code), _) => {
                evaluation.depth += 1;
                let value = self.evaluate(code.text(), evaluation);
                evaluation.depth -= 1;
                value
            }
            (None, []) => Some(variable.constant(&saved)),
            (None, [first, rest @ ..]) => {
                first.value.clone().filter(|_| rest.iter().all(|one| one.value == first.value))
            }
        };
        let value = known.unwrap_or_else(|| {
            evaluation.varies = true;
            let sample = assignments.iter().find_map(|one| one.sample.as_deref()).filter(|_| !saved.contains('.'));
            match assignments.iter().find_map(|one| one.value.clone()) {
                Some(one_of_several) => one_of_several,
                None if evaluation.gaps && saved.trim().is_empty() => Constant::Text("@run_time_value".into()),
                None => variable.constant(sample.unwrap_or(&saved)),
            }
        });
        evaluation.values.insert(variable.key, Some(value.clone()));
        Some(value)
    }

    /// A variable's text at this point.
    pub fn variable_text(&self, reference: &str) -> Option<Setting> {
        let variable = self.variable(reference)?;
        let place = variable.expression.as_ref().map_or(variable.place, Snippet::whole);
        self.worked_out(|evaluation| self.value(&variable, evaluation), place, variable.saved.map(Node::code))
    }

    /// A property of `owner`, which configurations know as `path`: from its expression, else from a configuration,
    /// else as it was `saved`. `None` when it is blank.
    pub fn property(&self, owner: Node, path: &str, name: &str, saved: Option<Snippet>) -> Option<Setting> {
        let configured = match self.configured.is_empty() {
            true => None,
            false => self.configured.get(&fold(&format!("{path}.Properties[{name}]"))),
        };
        let saved = configured.map(|value| value.code()).filter(|code| !code.text().trim().is_empty()).or(saved);
        match dts::expression(owner, name) {
            Some(node) => self.worked_out(|evaluation| self.evaluate(&node.text(), evaluation), node.place(), saved),
            None => saved.map(Setting::fixed).filter(|setting| !setting.text().is_empty()),
        }
    }

    /// A computed text. Where it is what was saved, the saved text is used, since that has exact places.
    fn worked_out(
        &self,
        compute: impl Fn(&mut Evaluation) -> Option<Constant>,
        place: Place,
        saved: Option<Snippet>,
    ) -> Option<Setting> {
        let text = |evaluation: &mut Evaluation| {
            let text = compute(evaluation)?.to_string().replace('\r', "");
            let same = saved.clone().filter(|saved| saved.text().trim() == text.trim());
            Some(same.unwrap_or_else(|| Snippet::computed(text, place)))
        };
        let mut evaluation = Evaluation::default();
        let mut readings = vec![text(&mut evaluation)];
        let varies = evaluation.varies || readings[0].is_none();
        if varies || readings[0].as_ref().is_some_and(|code| code.text().trim().is_empty()) {
            readings.push(saved.clone());
            readings.push(text(&mut Evaluation { gaps: true, ..Evaluation::default() }));
        }
        let mut readings = readings.into_iter().flatten().filter(|code| !code.text().trim().is_empty());
        let code = readings.next().filter(|code| code.text() != "@run_time_value")?;
        Some(Setting { code, varies, alternatives: readings.collect() })
    }

    /// Says that lineage rests on a value which a run may change.
    pub fn note_variation(&mut self, setting: &Setting, what: &str) {
        if setting.varies {
            let message = format!("{what} is set when the package runs, so the saved values are used.");
            self.out.report(RUN_TIME.at(setting.code.whole(), message).about(self.key));
        }
    }
}
