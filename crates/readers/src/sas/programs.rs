//! The sessions of a project: each program that no other includes, and each Enterprise Guide project.

use std::sync::Arc;

use lineal_model::{Diagnostic, Document, DocumentId, Fragment, Key, Kind, Place, Snippet, Str, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guide::{self, Task};
use super::libraries::{Libraries, Library};
use super::macros::{Autocall, Expander, Expansion, Item, Parsed};
use super::session::statements;
use super::tokens::is_word;
use crate::format::{Sources, each};
use crate::paths::folder_element;

/// Code that runs in one SAS session, and so shares WORK, librefs and macro variables.
pub struct Unit<'a> {
    pub document: &'a Document,
    /// Those of an Enterprise Guide project.
    tasks: Vec<Task>,
    /// The folded names that a stored process declares global, which is how it receives its prompts.
    pub prompts: FxHashSet<Str>,
    pub expansion: Expansion,
}

pub struct Project<'a> {
    pub units: Vec<Unit<'a>>,
    pub libraries: Libraries<'a>,
    pub documents: FxHashMap<DocumentId, &'a Document>,
    pub diagnostics: Vec<Diagnostic>,
}

fn kind(document: &Document) -> Kind {
    static SIGNS: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"(?i-u)(%let etls_jobName\b)|\*ProcessBody;|%stpbegin\b").expect("the pattern is a constant")
    });
    match SIGNS.captures(&document.text) {
        Some(found) if found.get(1).is_some() => Kind::Job,
        Some(_) => Kind::StoredProcess,
        None if fold(&document.path).contains(".spk/") => Kind::StoredProcess,
        None => Kind::Program,
    }
}

/// The element of a program's file.
pub fn program(document: &Document, out: &mut Fragment) -> (Key, Kind) {
    let (folder, kind) = (folder_element(document, out), kind(document));
    let tool = if kind == Kind::Job { "SAS Data Integration Studio" } else { "SAS" };
    (out.define(folder, kind, document.stem()).at(document.whole()).detail("tool", tool).key, kind)
}

fn prompts(document: &Document) -> FxHashSet<Str> {
    let text = if kind(document) == Kind::StoredProcess { fold(&document.text) } else { Str::default() };
    let lists = text.split("%global").skip(1).filter_map(|rest| rest.split(';').next());
    lists.flat_map(|list| list.split(|one| !is_word(one))).map(Str::from).collect()
}

impl Unit<'_> {
    /// Writes the element of the program, or of a project's task.
    pub fn declare(&self, task: usize, out: &mut Fragment) -> (Key, Kind) {
        match self.tasks.get(task) {
            Some(task) => (task.declare(self.document, out), Kind::Program),
            None => program(self.document, out),
        }
    }

    fn included(&self) -> impl Iterator<Item = DocumentId> {
        let entered = self.expansion.items.iter().filter_map(|item| match item {
            Item::Enter(document, _) => Some(*document),
            _ => None,
        });
        entered.chain(self.tasks.iter().map(|task| task.place.document).filter(|&own| own != self.document.id))
    }
}

impl<'a> Project<'a> {
    /// From programs, and the `project.xml` of each Enterprise Guide project.
    pub fn load(sources: &Sources<'a>, documents: &[&'a Document]) -> Self {
        let programs: Vec<&Document> = documents.iter().copied().filter(|one| !one.has_extension("xml")).collect();
        let parse = |document: &&Document, out: &mut Fragment| {
            let parsed = sources.cache.get(document, (), || Parsed::new(&Snippet::of(document)));
            parsed.diagnostics.iter().for_each(|diagnostic| out.report(diagnostic.clone()));
            parsed
        };
        let (parsed, mut reports) = each(&programs, |document| document, parse);
        let (mut autocall, mut by_id) = (Autocall::default(), FxHashMap::<DocumentId, Arc<Parsed>>::default());
        for (document, parsed) in
            programs.iter().zip(parsed).filter_map(|(document, parsed)| Some((*document, parsed?)))
        {
            autocall.add(document, &parsed);
            by_id.insert(document.id, parsed);
        }
        let mappings = &sources.options.mappings;
        let expand = |&document: &&'a Document, out: &mut Fragment| {
            let mut expander = Expander::new(document, &autocall, mappings);
            let mut tasks = Vec::new();
            match by_id.get(&document.id) {
                Some(parsed) => expander.submit(0, parsed),
                None if document.has_extension("xml") => tasks = guide::tasks(document, &by_id, &autocall, out),
                None => {}
            }
            tasks.iter().enumerate().for_each(|(at, task)| expander.submit(at, &task.code));
            Unit { document, tasks, prompts: prompts(document), expansion: expander.finish() }
        };
        let own: Vec<&Document> =
            documents.iter().copied().filter(|one| one.has_extension("xml") || !guide::is_inside(one)).collect();
        let (units, failures) = each(&own, |document| document, expand);
        reports.extend(failures);

        // A file that another includes is read there, with the variables and tables that it was written for.
        let mut units: Vec<Unit> = units.into_iter().flatten().collect();
        let pairs = units.iter().flat_map(|unit| unit.included().map(|included| (unit.document.id, included)));
        let pairs: FxHashSet<(DocumentId, DocumentId)> = pairs.collect();
        let covered: FxHashSet<DocumentId> =
            pairs.iter().filter(|&&(one, other)| !pairs.contains(&(other, one))).map(|pair| pair.1).collect();
        units.retain(|unit| !covered.contains(&unit.document.id));

        let mut libraries = Libraries::default();
        for unit in &units {
            let assigned = statements(&unit.expansion.items).filter_map(|one| Library::assigned(&one.tokens, mappings));
            assigned.for_each(|(libref, library)| libraries.add(unit.document, libref, library));
        }
        let diagnostics = reports.iter().flat_map(Fragment::diagnostics).cloned().collect();
        Self { units, libraries, documents: documents.iter().map(|&one| (one.id, one)).collect(), diagnostics }
    }

    /// Code of another language, which `place` spells but for its macro variables and quotes.
    pub fn code(&self, text: String, place: Place) -> Snippet {
        match self.documents.get(&place.document) {
            Some(document) => Snippet::decoded(text, document, place.span.range()),
            None => Snippet::computed(text, place),
        }
    }
}
