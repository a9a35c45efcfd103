//! Says which element a database name stands for. Every reader asks here, so they all meet on one table.

use rustc_hash::FxHashMap;

use crate::settle::{Database, Use};
use crate::{
    Code, Connection, Document, DocumentId, Draft, Fragment, Key, Kind, Lines, Mappings, Name, ObjectName, Place,
    Platform, Settlement, Str, fold,
};

/// The id of the database that holds definitions which name none and which no one database uses.
pub(crate) const UNNAMED_ID: &str = "db:";
const UNNAMED: &str = "(default)";

const DUPLICATE: Code = Code::warning(
    "duplicate-definition",
    "Exclude the stale file from the scan, or give each folder its database under [mappings.folders].",
);
const AMBIGUOUS: Code =
    Code::warning("ambiguous-name", "Give the file's folder its database under [mappings.folders] in lineal.toml.");

/// Of two definitions of one object, the one with the lower rank wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    /// Read from a live database or a data file.
    Crawl,
    /// DDL that a project file lists.
    Project,
    Ddl,
    /// A dbt catalog or an event's schema.
    Catalog,
}

/// That a document defines an object. What the object holds is kept by whoever declared it, under the same index.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub connection: Connection,
    pub name: ObjectName,
    pub kind: Kind,
    pub rank: Rank,
    pub place: Place,
    /// Equal for two definitions that say the same, which are then no cause for a diagnostic.
    pub fingerprint: u64,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub key: Key,
    /// The index of the winning declaration; `None` for an external object.
    pub declaration: Option<usize>,
    /// Whether the match is a guess.
    pub inferred: bool,
}

/// A name with its connection's defaults and the mappings applied.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub platform: Platform,
    pub database: Option<Database>,
    pub schema: Option<Name>,
    /// Whether the schema was written out.
    pub qualified: bool,
    pub name: Name,
    /// The id tag of its kind: tables and routines do not share names.
    pub space: &'static str,
}

impl Address {
    fn new(connection: &Connection, name: &ObjectName, kind: Kind, mappings: &Mappings) -> Self {
        let platform = connection.platform;
        let (written, schema) = match platform.has_schemas() {
            true => (name.database.as_ref(), name.schema.clone()),
            false => (name.schema.as_ref().or(name.database.as_ref()), None),
        };
        let linked = name.server.as_ref().map(|server| server.text.as_str());
        let database = written.map(|database| database.text.as_str());
        // A link that names no database, as Oracle's do, is all that is known of the far side.
        let database = database.or(linked).or(connection.database.as_deref());
        let server = linked.or(connection.server.as_deref());
        let default = connection.schema.as_deref().or(platform.default_schema()).filter(|_| platform.has_schemas());
        Self {
            platform,
            database: database.map(|database| Database::new(database, server, linked.is_some(), mappings)),
            qualified: schema.is_some(),
            schema: schema.or_else(|| default.map(Name::bare)),
            name: name.name.clone(),
            space: kind.tag(),
        }
    }

    pub fn lookup(&self) -> (&'static str, Str) {
        (self.space, fold(&self.name.text))
    }

    /// How well a definition's schema and name fit this reference: 0 is best, and above 1 is a guess.
    pub fn fit(&self, definition: &Address) -> Option<u8> {
        let same = |own: &Name, their: &Name| match self.platform == definition.platform {
            true => self.platform.identity(own) == self.platform.identity(their),
            false => crate::same_name(&own.text, &their.text),
        };
        if !same(&self.name, &definition.name) {
            return None;
        }
        match (&self.schema, &definition.schema) {
            (None, None) => Some(0),
            (Some(own), Some(their)) if same(own, their) => Some(0),
            (Some(_), Some(their)) if self.qualified => {
                (!definition.qualified && self.platform != definition.platform && !their.quoted).then_some(2)
            }
            (Some(_), Some(their)) => {
                let defaults = [self.platform.default_schema(), definition.platform.default_schema()];
                defaults.contains(&Some(&fold(&their.text))).then_some(1)
            }
            (None, Some(_)) | (Some(_), None) => Some(2),
        }
    }
}

pub(crate) struct Entry {
    pub declaration: Declaration,
    /// As it was declared.
    pub address: Address,
    /// The database that it is in, which may have adopted it.
    database: Option<Database>,
    database_key: Key,
    key: Key,
    winner: usize,
}

/// Every declared database object of a project.
pub struct Directory<'a> {
    pub(crate) entries: Vec<Entry>,
    pub(crate) by_name: FxHashMap<(&'static str, Str), Vec<usize>>,
    pub(crate) documents: FxHashMap<DocumentId, &'a Document>,
    pub(crate) mappings: &'a Mappings,
    settlement: &'a Settlement,
}

impl<'a> Directory<'a> {
    /// Picks the winner among the definitions of each object, and reports those that differ. Start with the default
    /// settlement; see [`Directory::settle`].
    pub fn new(
        declarations: Vec<Declaration>,
        documents: &'a [Document],
        mappings: &'a Mappings,
        settlement: &'a Settlement,
        out: &mut Fragment,
    ) -> Self {
        let documents = documents.iter().map(|document| (document.id, document)).collect();
        let mut directory =
            Self { entries: Vec::new(), by_name: FxHashMap::default(), documents, mappings, settlement };
        for (index, declaration) in declarations.into_iter().enumerate() {
            let address = Address::new(&declaration.connection, &declaration.name, declaration.kind, mappings);
            let database = address.database.as_ref().or_else(|| settlement.adopted.get(&index)).cloned();
            let database_key = directory.database_key(database.as_ref());
            let key = object_key(database_key, &address, declaration.kind);
            directory.by_name.entry(address.lookup()).or_default().push(index);
            directory.entries.push(Entry { declaration, address, database, database_key, key, winner: index });
        }
        directory.pick_winners(out);
        out.diagnostics.extend(settlement.diagnostics.iter().cloned());
        directory
    }

    fn pick_winners(&mut self, out: &mut Fragment) {
        let mut order: Vec<usize> = (0..self.entries.len()).collect();
        order.sort_by_key(|&index| {
            let Entry { key, declaration: Declaration { rank, place, .. }, .. } = &self.entries[index];
            let document = self.documents.get(&place.document).map(|document| (&document.path, &document.scan));
            // Within one script the last definition is the one that stays.
            (*key, *rank, document, std::cmp::Reverse(place.span.start))
        });
        let groups: Vec<&[usize]> = order.chunk_by(|&a, &b| self.entries[a].key == self.entries[b].key).collect();
        for group in groups {
            for &rival in &group[1..] {
                self.entries[rival].winner = group[0];
                let (won, lost) = (&self.entries[group[0]].declaration, &self.entries[rival].declaration);
                let differs = won.fingerprint != lost.fingerprint && won.place.document != lost.place.document;
                if differs && lost.rank != Rank::Catalog {
                    let message = format!(
                        "{} is also defined in {}, and that definition is used.",
                        lost.name,
                        self.describe(won.place)
                    );
                    out.report(DUPLICATE.at(lost.place, message).about(self.entries[rival].key));
                }
            }
        }
    }

    fn describe(&self, place: Place) -> String {
        let describe = |document: &&Document| {
            let before = &document.text[..document.text.floor_char_boundary(place.span.start as usize)];
            format!("{}:{}", document.path, Lines::new(before).line(place.span.start))
        };
        self.documents.get(&place.document).map(describe).unwrap_or_default()
    }

    pub fn mappings(&self) -> &'a Mappings {
        self.mappings
    }

    pub fn declaration(&self, index: usize) -> &Declaration {
        &self.entries[index].declaration
    }

    /// The key of a declared object. Rival definitions share it.
    pub fn key(&self, index: usize) -> Key {
        self.entries[index].key
    }

    /// The index of the definition that counts for the object that `index` declares.
    pub fn winner(&self, index: usize) -> usize {
        self.entries[index].winner
    }

    /// Writes a declared object, with its database and schema.
    pub fn define<'f>(&self, index: usize, out: &'f mut Fragment) -> &'f mut Draft {
        let Entry { declaration, address, database, .. } = &self.entries[index];
        let parent = self.container(database.as_ref(), address, out);
        let identity = address.platform.identity(&address.name);
        out.define_as(parent, declaration.kind, &address.name.text, &identity).at(declaration.place)
    }

    /// The definition that a name used at `place` stands for, if there is one. `kind` is `Table` for anything that
    /// has rows, and `Procedure` or `Function` for a routine. The use is recorded for [`Directory::settle`].
    pub fn find(
        &self,
        connection: &Connection,
        name: &ObjectName,
        kind: Kind,
        place: Place,
        out: &mut Fragment,
    ) -> Option<Resolved> {
        let address = Address::new(connection, name, kind, self.mappings);
        let found = self.definition(&address, place, out);
        // An unknown function is most often a built-in one, which says nothing of any database.
        if found.is_some() || self.by_name.contains_key(&address.lookup()) {
            out.uses.push(Use { address, place });
        }
        found
    }

    /// What a name used at `place` stands for: a definition, or else an external object of this kind, which is
    /// written to `out`.
    pub fn resolve(
        &self,
        connection: &Connection,
        name: &ObjectName,
        kind: Kind,
        place: Place,
        out: &mut Fragment,
    ) -> Resolved {
        let address = Address::new(connection, name, kind, self.mappings);
        let resolved = self.definition(&address, place, out).unwrap_or_else(|| {
            let adopter = || self.settlement.home_of_external(&address, place.document);
            let parent = self.container(address.database.as_ref().or_else(adopter), &address, out);
            let key = out.mention_as(parent, kind, &address.name.text, &address.platform.identity(&address.name)).key;
            Resolved { key, declaration: None, inferred: false }
        });
        out.uses.push(Use { address, place });
        resolved
    }

    /// The element of the data file at `path`, however its separators and letter case are spelt.
    pub fn file<'f>(&self, path: &str, out: &'f mut Fragment) -> &'f mut Draft {
        let path = self.mappings.file(path);
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
        let folder = out.mention(Key::ROOT, Kind::Folder, if folder.is_empty() { "/" } else { folder }).key;
        out.mention(folder, Kind::File, name)
    }

    fn definition(&self, address: &Address, place: Place, out: &mut Fragment) -> Option<Resolved> {
        let candidates = self.by_name.get(&address.lookup())?;
        let home = address.database.as_ref().or_else(|| self.settlement.documents.get(&place.document));
        let home_key = self.database_key(home);
        let mut scored: Vec<_> = Vec::new();
        for &index in candidates {
            let entry = &self.entries[index];
            let at_home = entry.database_key == home_key;
            if let Some(fit) = address.fit(&entry.address).filter(|_| at_home || address.database.is_none()) {
                let distance = if at_home { 0 } else { usize::MAX - self.closeness(place, entry.declaration.place) };
                scored.push(((fit > 1, !at_home, entry.address.database.is_some() && !at_home, fit, distance), entry));
            }
        }
        let best = scored.iter().map(|(score, _)| *score).min()?;
        scored.retain(|(score, _)| *score == best);
        let (entry, (guessed, _, foreign, ..)) = (scored[0].1, best);
        if let Some((_, rival)) = scored.iter().find(|(_, rival)| rival.key != entry.key) {
            let (one, other) = (self.describe(entry.declaration.place), self.describe(rival.declaration.place));
            let message = format!(
                "{} could be the one defined in {one} or the one in {other}, so neither is used.",
                address.name.text
            );
            out.report(AMBIGUOUS.at(place, message));
            return None;
        }
        Some(Resolved { key: entry.key, declaration: Some(entry.winner), inferred: guessed || foreign })
    }

    pub(crate) fn closeness(&self, one: Place, other: Place) -> usize {
        let documents = self.documents.get(&one.document).zip(self.documents.get(&other.document));
        documents.map_or(0, |(one, other)| one.closeness(other))
    }

    /// The database's identity, which holds its server only where same-named databases are kept apart.
    fn database_identity(&self, database: Option<&Database>) -> Str {
        match database {
            None => Str::default(),
            Some(database) => match self.settlement.server_in_id(database, self.mappings) {
                Some(server) => compact_str::format_compact!("{}@{server}", database.identity),
                None => database.identity.clone(),
            },
        }
    }

    fn database_key(&self, database: Option<&Database>) -> Key {
        Key::ROOT.child_exact(Kind::Database, &self.database_identity(database))
    }

    /// Writes the database and schema of an address, and returns the inner one.
    fn container(&self, database: Option<&Database>, address: &Address, out: &mut Fragment) -> Key {
        let name = database.map_or(UNNAMED, |database| &database.name);
        let draft = out.mention_as(Key::ROOT, Kind::Database, name, &self.database_identity(database));
        if let Some(database) = database {
            draft.guessed(self.settlement.is_joined(database));
            draft.detail("server", database.server.as_deref().unwrap_or_default());
        }
        let key = draft.detail("platform", address.platform.name()).key;
        match &address.schema {
            Some(schema) => out.mention_as(key, Kind::Schema, &schema.text, &address.platform.identity(schema)).key,
            None => key,
        }
    }
}

fn object_key(database: Key, address: &Address, kind: Kind) -> Key {
    let schema = address.schema.as_ref().map(|schema| address.platform.identity(schema));
    let parent = schema.map_or(database, |schema| database.child_exact(Kind::Schema, &schema));
    parent.child_exact(kind, &address.platform.identity(&address.name))
}
