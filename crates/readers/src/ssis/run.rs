//! The state of one walk through a package.

use std::rc::Rc;

use lineal_model::{Draft, Evidence, Fragment, Key, Kind, Rowset, Str, fold, id_step};
use lineal_sql::Catalog;
use rustc_hash::{FxHashMap, FxHashSet};

use super::design::Positions;
use super::project::{Package, Solution};
use super::variables::{Assignments, Variable};
use super::{ENCRYPTED, dts};
use crate::cubes::Cubes;
use crate::format::Estate;
use crate::xml::Node;

/// The package, or a container, task or event handler in it.
pub struct Task<'a> {
    pub node: Node<'a>,
    pub key: Key,
    pub name: Str,
    /// Its element's id after the package's.
    pub id: String,
    /// As configurations name it, such as `\Package\Load`.
    pub path: String,
}

impl Task<'_> {
    pub fn evidence(&self) -> Evidence {
        Evidence::new(self.key, self.node.place())
    }

    /// The id, after the package's, of a child with this identity.
    pub fn child_id(&self, kind: Kind, identity: &str) -> String {
        let step = id_step(kind, identity);
        if self.id.is_empty() { step.into() } else { format!("{}/{step}", self.id) }
    }
}

pub struct Run<'a, 'r> {
    pub solution: &'r Solution<'a>,
    pub package: &'r Package<'a>,
    pub catalog: &'r Catalog<'r>,
    pub cubes: &'r Cubes,
    pub out: &'r mut Fragment,
    pub key: Key,
    pub configured: FxHashMap<Str, Node<'a>>,
    /// Connection managers by folded `DTSID` and name.
    pub managers: FxHashMap<Str, Node<'a>>,
    /// The variables in scope by folded bare name, outermost first.
    pub variables: FxHashMap<Str, Vec<Rc<Variable<'a>>>>,
    pub assignments: Assignments,
    /// The variables that some task has assigned.
    pub assigned: FxHashSet<Key>,
    /// What was read to fill each cache in memory, and what decided its rows.
    pub caches: FxHashMap<Key, Rowset>,
    pub positions: Positions,
}

impl<'a, 'r> Run<'a, 'r> {
    pub fn new(
        solution: &'r Solution<'a>,
        package: &'r Package<'a>,
        estate: &'r Estate<'r>,
        out: &'r mut Fragment,
    ) -> Self {
        let mut managers = FxHashMap::default();
        for manager in
            solution.shared(package, "conmgr").into_iter().chain(dts::members(package.root, "ConnectionManager"))
        {
            managers.extend(["DTSID", "ObjectName"].map(|name| (fold(&dts::get(manager, name)), manager)));
        }
        managers.remove("");
        let draft = out.define(package.parent, Kind::Package, package.document.stem()).at(package.document.whole());
        Self {
            key: draft.detail("description", dts::get(package.root, "Description")).key,
            configured: solution.configured(package),
            positions: Positions::read(package.root),
            solution,
            package,
            catalog: estate.catalog,
            cubes: &estate.cubes,
            out,
            managers,
            variables: FxHashMap::default(),
            assignments: Assignments::default(),
            assigned: FxHashSet::default(),
            caches: FxHashMap::default(),
        }
    }

    pub fn package(mut self) {
        let Package { document, root, .. } = *self.package;
        let wholly = matches!(&*dts::get(root, "ProtectionLevel"), "3" | "4");
        if root.name().starts_with("Encrypted") || (wholly && dts::members(root, "Executable").is_empty()) {
            let message = "The whole package is encrypted, so its lineage is unknown.";
            return self.out.report(ENCRYPTED.at(document.place(0..0), message).about(self.key));
        }
        self.declare_project_parameters();
        let name = document.stem().into();
        let task = Task { node: root, key: self.key, name, id: String::new(), path: r"\Package".into() };
        let design = self.container(&task).json(&self.positions);
        self.describe(self.key, "design", design);
    }

    pub fn describe(&mut self, element: Key, name: &str, value: impl Into<String>) {
        self.out.element(element).map(|draft| draft.detail(name, value));
    }

    /// Defines a child, with the identity that it was given. That is its folded name unless a sibling has it already,
    /// and then the name follows `qualifier`.
    pub fn define_apart(&mut self, parent: Key, kind: Kind, name: &str, qualifier: &str) -> (&mut Draft, Str) {
        let mut identity = fold(name);
        for attempt in 0.. {
            if self.out.element(parent.child_exact(kind, &identity)).is_none() {
                break;
            }
            identity = match attempt {
                0 => format!("{qualifier}.{name}").into(),
                _ => format!("{qualifier}.{name}.{attempt}").into(),
            };
        }
        (self.out.define_as(parent, kind, name, &identity), identity)
    }
}
