//! Decides which databases are one, from every definition and use in a project.
//!
//! That cannot be known until all the SQL has been read. So a project is read with nothing decided, the uses are
//! weighed, and it is read again only if the outcome moves something.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::directory::{Address, Entry};
use crate::{Code, Diagnostic, Directory, DocumentId, Fragment, Mappings, Place, Rank, Str, fold, same_name};

const CONTESTED: Code = Code::warning("ambiguous-database", "Say which database it is in, under [mappings].");

/// The spelling that stands for every name of the machine that the code runs on.
const LOCAL: &str = "localhost";

/// A database as one reference names it, with the mappings applied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Database {
    pub identity: Str,
    pub name: Str,
    pub server: Option<Str>,
    /// Whether the server is part of the name, as a linked server is.
    linked: bool,
}

impl Database {
    pub fn new(name: &str, server: Option<&str>, linked: bool, mappings: &Mappings) -> Self {
        let name = mappings.database(name);
        let server = server.map(|server| {
            let server = fold(mappings.server(server));
            let server = server.trim_start_matches("tcp:");
            let server = server.strip_suffix(",1433").or(server.strip_suffix(":1433")).unwrap_or(server);
            let server = fold(mappings.server(server));
            let host = server.split(['\\', ',', ':']).next().unwrap_or_default();
            match host {
                "." | "(local)" | "127.0.0.1" => compact_str::format_compact!("{LOCAL}{}", &server[host.len()..]),
                _ => server,
            }
        });
        Self { identity: fold(name), name: name.into(), server, linked }
    }
}

/// That a document refers to an object.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub address: Address,
    pub place: Place,
}

type ExternalName = (Option<Str>, Str);

fn external_name(address: &Address) -> ExternalName {
    (address.schema.as_ref().map(|schema| fold(&schema.text)), fold(&address.name.text))
}

/// The outcome of [`Directory::settle`].
#[derive(Clone, Debug, Default)]
pub struct Settlement {
    /// Databases, with a server, that are not the same-named database elsewhere.
    apart: FxHashSet<(Str, Str)>,
    /// Databases that are taken to be one although their servers are spelt differently.
    joined: FxHashSet<Str>,
    /// The databases that definitions which name none have joined, by declaration.
    pub(crate) adopted: FxHashMap<usize, Database>,
    /// The databases that scripts which name none are taken to run in.
    pub(crate) documents: FxHashMap<DocumentId, Database>,
    /// The one database that uses an undefined object which others name without a database.
    externals: FxHashMap<ExternalName, Database>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Settlement {
    /// Whether reading the project again under this settlement would give the same as under the default one.
    pub fn changes_nothing(&self) -> bool {
        let Self { apart, joined, adopted, documents, externals, diagnostics } = self;
        apart.len() + joined.len() + adopted.len() + documents.len() + externals.len() + diagnostics.len() == 0
    }

    pub(crate) fn server_in_id<'d>(&self, database: &'d Database, mappings: &Mappings) -> Option<&'d Str> {
        database.server.as_ref().filter(|&server| {
            mappings.keep_apart.iter().any(|name| same_name(name, &database.identity))
                || (!self.apart.is_empty() && self.apart.contains(&(database.identity.clone(), server.clone())))
        })
    }

    pub(crate) fn is_joined(&self, database: &Database) -> bool {
        self.joined.contains(&database.identity)
    }

    pub(crate) fn home_of_external(&self, address: &Address, document: DocumentId) -> Option<&Database> {
        self.documents.get(&document).or_else(|| self.externals.get(&external_name(address)))
    }
}

/// Databases by identity. Of several spellings the least is kept, so the order of reading does not matter.
#[derive(Clone, Default)]
struct Claimants<'a>(BTreeMap<&'a str, &'a Database>);

impl<'a> Claimants<'a> {
    fn add(&mut self, database: &'a Database) {
        let kept = self.0.entry(&database.identity).or_insert(database);
        *kept = database.min(*kept);
    }

    fn add_all(&mut self, other: &Claimants<'a>) {
        other.0.values().for_each(|database| self.add(database));
    }

    fn sole(&self) -> Option<&'a Database> {
        self.0.values().next().copied().filter(|_| self.0.len() == 1)
    }
}

/// Documents that refer to each other's objects with no database name, and so are of one database.
#[derive(Default)]
struct Groups(FxHashMap<DocumentId, DocumentId>);

impl Groups {
    fn root(&mut self, document: DocumentId) -> DocumentId {
        let mut root = document;
        while let Some(&above) = self.0.get(&root) {
            if let Some(&higher) = self.0.get(&above) {
                self.0.insert(root, higher);
            }
            root = above;
        }
        root
    }

    fn join(&mut self, one: DocumentId, other: DocumentId) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            self.0.insert(one, other);
        }
    }
}

impl Directory<'_> {
    /// Weighs the uses that were recorded while reading with this directory.
    pub fn settle(&self, fragments: &[Fragment]) -> Settlement {
        let uses: Vec<&Use> = fragments.iter().flat_map(|fragment| &fragment.uses).collect();
        let mut settlement = Settlement::default();
        self.part_servers(&uses, &mut settlement);
        self.adopt(&uses, &mut settlement);
        self.place_externals(&uses, &mut settlement);
        settlement
    }

    /// Same-named databases are one unless a document names both, or each is defined under its own server.
    fn part_servers(&self, uses: &[&Use], settlement: &mut Settlement) {
        let declared = self.entries.iter().map(|entry| (&entry.address, entry.declaration.place.document));
        let mut together: FxHashMap<(Option<DocumentId>, &Str), BTreeSet<&Database>> = FxHashMap::default();
        let mut spellings: FxHashMap<&Str, BTreeSet<&Str>> = FxHashMap::default();
        let everywhere = declared.clone().map(|(address, _)| (address, None));
        let by_document = declared.chain(uses.iter().map(|one| (&one.address, one.place.document)));
        for (address, document) in everywhere.chain(by_document.map(|(address, document)| (address, Some(document)))) {
            if let Some(database) = &address.database {
                together.entry((document, &database.identity)).or_default().insert(database);
                spellings.entry(&database.identity).or_default().extend(&database.server);
            }
        }
        for ((_, identity), databases) in together {
            let servers: BTreeSet<&Str> = databases.iter().filter_map(|database| database.server.as_ref()).collect();
            let linked_and_own =
                databases.iter().any(|one| one.linked) && databases.iter().any(|one| one.server.is_none());
            if servers.len() > 1 || linked_and_own {
                // The local one keeps the plain id, and so meets scripts that name no server.
                let remote = servers.into_iter().filter(|&server| server != LOCAL);
                settlement.apart.extend(remote.map(|server| (identity.clone(), server.clone())));
            }
        }
        for (identity, mut servers) in spellings {
            servers.retain(|&server| !settlement.apart.contains(&(identity.clone(), server.clone())));
            if servers.len() > 1 && !self.mappings.keep_apart.iter().any(|name| same_name(name, identity)) {
                settlement.joined.insert(identity.clone());
            }
        }
    }

    /// The declarations whose schema and name fit a use.
    fn fitting(&self, address: &Address) -> Vec<usize> {
        let named = self.by_name.get(&address.lookup()).into_iter().flatten().copied();
        named.filter(|&index| address.fit(&self.entries[index].address).is_some()).collect()
    }

    /// A definition that names no database joins the one that uses it, or else the one that its file, the files
    /// that it works with, or all such files are used by.
    fn adopt(&self, uses: &[&Use], settlement: &mut Settlement) {
        let is_unnamed = |&index: &usize| self.entries[index].address.database.is_none();
        let unnamed: Vec<usize> = (0..self.entries.len()).filter(is_unnamed).collect();
        if unnamed.is_empty() {
            return;
        }
        let place_of = |index: usize| self.entries[index].declaration.place;
        let mut of_object: FxHashMap<usize, Claimants> = FxHashMap::default();
        let mut of_document: FxHashMap<DocumentId, Claimants> = FxHashMap::default();
        let mut groups = Groups::default();
        for Use { address, place } in uses {
            let (mut free, named): (Vec<usize>, Vec<usize>) = self.fitting(address).into_iter().partition(is_unnamed);
            let nearest = free.iter().map(|&index| self.closeness(*place, place_of(index))).max();
            free.retain(|&index| Some(self.closeness(*place, place_of(index))) == nearest);
            let mut definers = Claimants::default();
            named
                .iter()
                .filter_map(|&index| self.entries[index].address.database.as_ref())
                .for_each(|one| definers.add(one));
            match &address.database {
                Some(database) if definers.0.contains_key(database.identity.as_str()) || database.linked => {}
                Some(database) => free.iter().for_each(|&index| {
                    of_object.entry(index).or_default().add(database);
                    of_document.entry(place_of(index).document).or_default().add(database);
                }),
                None if free.is_empty() => {
                    definers.sole().into_iter().for_each(|one| of_document.entry(place.document).or_default().add(one));
                }
                None => free.iter().for_each(|&index| groups.join(place.document, place_of(index).document)),
            }
        }

        let mut of_group: FxHashMap<DocumentId, Claimants> = FxHashMap::default();
        for (&document, claimants) in &of_document {
            of_group.entry(groups.root(document)).or_default().add_all(claimants);
        }
        let mut of_all = Claimants::default();
        of_object.values().for_each(|claimants| of_all.add_all(claimants));
        let of_crawl = self.deployments(&unnamed, uses);
        for index in unnamed {
            let document = place_of(index).document;
            let around = of_document.get(&document).or(of_group.get(&groups.root(document)));
            let around = around.or(of_crawl.get(&document)).unwrap_or(&of_all);
            settlement.documents.extend(around.sole().map(|database| (document, database.clone())));
            let own = of_object.get(&index);
            match own.unwrap_or(around).sole() {
                Some(database) => _ = settlement.adopted.insert(index, database.clone()),
                None => settlement.diagnostics.extend(own.map(|claimants| self.contested(index, claimants))),
            }
        }
    }

    /// The crawled databases that each document's folder is the source of: those that hold the most of its definitions,
    /// and at least half. An object that some script copies from a crawled namesake is another one, and does not count.
    fn deployments(&self, unnamed: &[usize], uses: &[&Use]) -> FxHashMap<DocumentId, Claimants<'_>> {
        let is_crawled = |index: &usize| self.entries[*index].declaration.rank == Rank::Crawl;
        if !(0..self.entries.len()).any(|index| is_crawled(&index)) {
            return FxHashMap::default();
        }
        let named = |one: &&Use| (one.place.document, external_name(&one.address));
        let (bare, full): (Vec<&Use>, Vec<&Use>) = uses.iter().partition(|one| one.address.database.is_none());
        let full: FxHashSet<_> = full.iter().map(named).collect();
        let copied: FxHashSet<_> = bare.iter().map(named).filter(|one| full.contains(one)).map(|one| one.1).collect();

        let mut folders: FxHashMap<_, Vec<&Entry>> = FxHashMap::default();
        for entry in unnamed.iter().map(|&index| &self.entries[index]) {
            let document = self.documents.get(&entry.declaration.place.document);
            folders.entry(document.map(|one| (&one.scan, one.folder()))).or_default().push(entry);
        }
        let mut found = FxHashMap::default();
        for entries in folders.into_values() {
            let mut counts: BTreeMap<&Database, usize> = BTreeMap::new();
            for entry in entries.iter().filter(|entry| !copied.contains(&external_name(&entry.address))) {
                let twins = self.fitting(&entry.address).into_iter().filter(is_crawled);
                let databases = twins.filter_map(|index| self.entries[index].address.database.as_ref());
                databases.collect::<BTreeSet<_>>().into_iter().for_each(|one| *counts.entry(one).or_default() += 1);
            }
            let Some(&most) = counts.values().max().filter(|&&most| 2 * most >= entries.len()) else { continue };
            let mut claimants = Claimants::default();
            counts.iter().filter(|(_, count)| **count == most).for_each(|(database, _)| claimants.add(database));
            found.extend(entries.iter().map(|entry| (entry.declaration.place.document, claimants.clone())));
        }
        found
    }

    fn contested(&self, index: usize, claimants: &Claimants) -> Diagnostic {
        let declaration = &self.entries[index].declaration;
        let names: Vec<&str> = claimants.0.values().map(|database| database.name.as_str()).collect();
        let folder = self.documents.get(&declaration.place.document).map_or("", |document| document.folder());
        let message = format!(
            "{} names no database, and is used in {}, so it joins none.",
            declaration.name,
            names.join(" and ")
        );
        CONTESTED.at(declaration.place, message).with_help(format!(
            "If they are one database, add {:?} = {:?} under [mappings.databases]. Otherwise add {:?} = {{ database = {:?} }} \
             under [mappings.folders].",
            names[1],
            names[0],
            if folder.is_empty() { "." } else { folder },
            names[0],
        ))
    }

    /// An undefined object that is named with no database is of the one database in which others name it.
    fn place_externals(&self, uses: &[&Use], settlement: &mut Settlement) {
        let mut named: FxHashMap<ExternalName, Claimants> = FxHashMap::default();
        let mut in_full: FxHashSet<(DocumentId, ExternalName)> = FxHashSet::default();
        let mut bare: Vec<(DocumentId, ExternalName)> = Vec::new();
        for Use { address, place } in uses.iter().filter(|one| self.fitting(&one.address).is_empty()) {
            match &address.database {
                Some(database) => {
                    named.entry(external_name(address)).or_default().add(database);
                    in_full.insert((place.document, external_name(address)));
                }
                None => bare.push((place.document, external_name(address))),
            }
        }
        // A script that copies `Source.dbo.T` into `dbo.T` means two tables.
        bare.iter().filter(|&one| in_full.contains(one)).for_each(|(_, name)| _ = named.remove(name));
        for (_, name) in bare {
            if let Some(database) = named.get(&name).and_then(Claimants::sole) {
                settlement.externals.insert(name, database.clone());
            }
        }
    }
}
