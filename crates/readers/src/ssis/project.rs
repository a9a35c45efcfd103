//! Which project each package is in, and the files that it shares with its neighbours.

use std::borrow::Cow;

use lineal_model::{Document, Fragment, Key, Kind, Str, fold, same_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{UNLISTED, dts};
use crate::paths::{folder_element, join};
use crate::xml::Node;

type File<'a> = (&'a Document, Node<'a>);

pub struct Package<'a> {
    pub document: &'a Document,
    pub root: Node<'a>,
    /// Its project, or else its folder.
    pub parent: Key,
    /// The folder that holds its project's parameters and connection managers.
    folder: &'a str,
}

/// Every package by name, for those who run them.
#[derive(Default)]
pub struct Packages(FxHashMap<Str, Vec<Listed>>);

struct Listed {
    key: Key,
    project: Str,
    document: Document,
}

impl Packages {
    /// The package at a path of the file system, of msdb or of SSISDB, as `caller` names it. Of several with its
    /// name, one whose project or folder the path names wins, and then the nearest. The flag says that it is a guess.
    /// A package that no scan holds is written to `out` as external.
    pub fn resolve(&self, path: &str, caller: &Document, out: &mut Fragment) -> (Key, bool) {
        let file = dts::file_name(path);
        let name = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("dtsx")).map_or(file, |cut| cut.0);
        let above = path.trim().rsplit(['/', '\\']).nth(1).unwrap_or_default();
        let score = |one: &Listed| {
            let named = [&one.project, dts::file_name(one.document.folder())].iter().any(|own| same_name(own, above));
            (named && !above.is_empty(), caller.closeness(&one.document), caller.folder() == one.document.folder())
        };
        let candidates = self.0.get(&fold(name)).map_or(&[][..], Vec::as_slice);
        let Some(best) = candidates.iter().rev().max_by_key(|one| score(one)) else {
            let platform = out.mention(Key::ROOT, Kind::Platform, "SSIS").key;
            return (out.mention(platform, Kind::Package, name).detail("path", path).key, false);
        };
        let in_other_project = fold(path).trim_start_matches('\\').starts_with("ssisdb\\") && !score(best).0;
        (best.key, in_other_project || candidates.iter().filter(|one| score(one) == score(best)).count() > 1)
    }
}

struct Project<'a> {
    document: &'a Document,
    name: Cow<'a, str>,
    key: Key,
    /// The folded paths of its packages.
    listed: FxHashSet<Str>,
}

pub struct Solution<'a> {
    pub packages: Vec<Package<'a>>,
    pub index: Packages,
    /// `.conmgr`, `.params` and `.dtsConfig` files by scan and folder.
    beside: FxHashMap<(&'a str, &'a str), Vec<File<'a>>>,
    /// `.conmgr` files by folded `DTSID`.
    managers: FxHashMap<Str, Vec<File<'a>>>,
    /// Configurations and SQL scripts by folded file name.
    configurations: FxHashMap<Str, Vec<File<'a>>>,
    scripts: FxHashMap<Str, Vec<&'a Document>>,
}

impl<'a> Solution<'a> {
    pub fn new(files: Vec<File<'a>>, scripts: &[&'a Document], out: &mut Fragment) -> Self {
        let (index, beside, managers, configurations) = Default::default();
        let mut solution =
            Self { packages: Vec::new(), index, beside, managers, configurations, scripts: Default::default() };
        for &script in scripts {
            solution.scripts.entry(fold(script.file_name())).or_default().push(script);
        }
        let with = |ending| files.iter().copied().filter(move |(document, _)| document.has_extension(ending));
        for file in ["conmgr", "params", "dtsconfig"].into_iter().flat_map(with) {
            solution.beside.entry((&file.0.scan, file.0.folder())).or_default().push(file);
        }
        for file in with("conmgr") {
            solution.managers.entry(fold(&dts::get(file.1, "DTSID"))).or_default().push(file);
        }
        for file in with("dtsconfig") {
            solution.configurations.entry(fold(file.0.file_name())).or_default().push(file);
        }
        let projects = projects(with("dtproj").chain(with("manifest")).collect(), out);
        let mut by_folder: FxHashMap<_, Vec<&Project>> = FxHashMap::default();
        let mut by_path = FxHashMap::default();
        for project in &projects {
            by_folder.entry((&project.document.scan, project.document.folder())).or_default().push(project);
            for path in &project.listed {
                by_path.entry((&project.document.scan, path.clone())).or_insert(project);
            }
        }

        // A build of a project holds copies of its packages, and the sources win.
        let mut packages: Vec<File> = with("dtsx").collect();
        packages.sort_by_key(|(document, _)| fold(&document.path).contains(".ispac/"));
        let mut taken = FxHashSet::default();
        for (document, root) in packages {
            let listing = by_path.get(&(&document.scan, fold(&document.path)));
            let project = listing.or_else(|| by_folder.get(&(&document.scan, document.folder()))?.first());
            let parent = project.map_or_else(|| folder_element(document, out), |project| project.key);
            let key = parent.child(Kind::Package, document.stem());
            if !taken.insert(key) {
                continue;
            }
            if let Some(project) = project.filter(|project| listing.is_none() && !project.listed.is_empty()) {
                let message = format!("The project {} does not list this package. It is read anyway.", project.name);
                out.report(UNLISTED.at(document.place(0..0), message).about(key));
            }
            let name = project.map(|project| Str::from(&*project.name)).unwrap_or_default();
            let listed = Listed { key, project: name, document: document.clone() };
            solution.index.0.entry(fold(document.stem())).or_default().push(listed);
            let folder = project.map_or(document, |project| project.document).folder();
            solution.packages.push(Package { document, root, parent, folder });
        }
        solution
    }

    /// The roots of the files with this ending that a package's project shares.
    pub fn shared(&self, package: &Package<'a>, ending: &str) -> Vec<Node<'a>> {
        let files = self.beside.get(&(package.document.scan.as_str(), package.folder)).into_iter().flatten();
        files.filter(|(document, _)| document.has_extension(ending)).map(|&(_, root)| root).collect()
    }

    /// The manager with this folded id, for a package that was copied out of its project.
    pub fn stray_manager(&self, id: &str, package: &Package) -> Option<Node<'a>> {
        let files = self.managers.get(id).filter(|_| !id.is_empty())?;
        files.iter().max_by_key(|(file, _)| package.document.closeness(file)).map(|&(_, root)| root)
    }

    /// The scanned script that a path on some server most likely stands for.
    pub fn script(&self, path: &str, package: &Package) -> Option<&'a Document> {
        let named = self.scripts.get(&fold(dts::file_name(path)))?;
        named.iter().copied().max_by_key(|script| likeness(path, script, package))
    }

    /// The `ConfiguredValue`s that apply to a package, by the folded path of the property that each sets.
    pub fn configured(&self, package: &Package<'a>) -> FxHashMap<Str, Node<'a>> {
        let mut files = Vec::new();
        let enabled = dts::is_true(&dts::get(package.root, "EnableConfig"));
        for configuration in dts::members(package.root, "Configuration").into_iter().filter(|_| enabled) {
            let path = dts::get(configuration, "ConfigurationString");
            match &*dts::get(configuration, "ConfigurationType") {
                "1" => {
                    let named = self.configurations.get(&fold(dts::file_name(&path))).into_iter().flatten();
                    files.extend(named.max_by_key(|(file, _)| likeness(&path, file, package)).map(|&(_, root)| root));
                }
                // An environment variable names the file, so take those that were made from this package.
                "5" => files.extend(self.shared(package, "dtsconfig").into_iter().filter(|root| {
                    let about = root.find("DTSConfigurationHeading/DTSConfigurationFileInfo");
                    let origin = about.and_then(|about| about.attribute("GeneratedFromPackageID"));
                    origin.is_some_and(|origin| origin == dts::get(package.root, "DTSID"))
                })),
                _ => {}
            }
        }
        // What SSISDB gives the parameters of a deployed project, as the SQL Server agent writes it, comes last and wins.
        files.extend(self.shared(package, "dtsconfig").into_iter().filter(|root| root.name() == "CatalogValues"));
        let applies =
            |entry: &Node| entry.attribute("Package").is_none_or(|name| same_name(&name, package.document.file_name()));
        let entry = |entry: Node<'a>| Some((fold(&entry.attribute("Path")?), entry.find("ConfiguredValue")?));
        files.into_iter().flat_map(|root| root.all("Configuration")).filter(applies).filter_map(entry).collect()
    }
}

/// Greater for a file that shares more last names with `path`, and then for one nearer to the package.
fn likeness<'d>(path: &str, file: &'d Document, package: &Package) -> (usize, usize, &'d str, &'d str) {
    let shared = path.rsplit(['/', '\\']).zip(file.path.rsplit('/')).take_while(|(one, other)| same_name(one, other));
    (shared.count(), package.document.closeness(file), &file.path, &file.scan)
}

/// Defines the projects. Those that share a name are told apart by their folders, except that an `.ispac` is taken
/// to be a build of the one project file that has its name.
fn projects<'a>(files: Vec<File<'a>>, out: &mut Fragment) -> Vec<Project<'a>> {
    let is_source = |document: &Document| document.has_extension("dtproj");
    let name = |&(document, root): &File<'a>| match is_source(document) {
        true => document.stem().into(),
        false => {
            let stated = root.find("Properties").map(|properties| dts::get(properties, "Name"));
            let archive = dts::file_name(document.folder());
            stated
                .filter(|name| !name.is_empty())
                .unwrap_or(archive.rsplit_once('.').map_or(archive, |cut| cut.0).into())
        }
    };
    let mut counts: FxHashMap<(Str, bool), usize> = FxHashMap::default();
    files.iter().for_each(|file| *counts.entry((fold(&name(file)), is_source(file.0))).or_default() += 1);
    let project = |file: &File<'a>| {
        let (&(document, root), name) = (file, name(file));
        let rivals = counts.get(&(fold(&name), true)).or(counts.get(&(fold(&name), false)));
        let identity = if rivals == Some(&1) { fold(&name) } else { fold(&format!("{name}@{}", document.folder())) };
        let draft = out.define_as(Key::ROOT, Kind::Project, &name, &identity);
        let key = draft.at(draft.place.or(Some(document.whole()))).detail("tool", "SSIS").key;
        let paths = root.descendants().filter_map(|node| match node.name() {
            "Package" => node.attribute("Name"),
            "DtsPackage" => node.value("FullPath").or_else(|| node.value("Name")),
            _ => None,
        });
        Project { document, name, key, listed: paths.map(|path| fold(&join(document.folder(), &path))).collect() }
    };
    files.iter().map(project).collect()
}
