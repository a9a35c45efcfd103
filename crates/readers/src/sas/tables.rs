//! Reading and writing tables. A WORK table gets a new element each time it is written, so reuse makes no path.

use std::rc::Rc;

use lineal_model::{Key, Kind, Name, ObjectName, Open, Place, Role, RowColumn, Rowset, Source, Str, fold};

use super::codes::{MISSING_TABLE, UNRESOLVED};
use super::knowledge::Shape;
use super::libraries::Library;
use super::procedures::maps;
use super::rows::{add, emptied};
use super::session::Session;
use super::tokens::{Dataset, Token, is_word, option};

/// Where a name leads.
pub enum Target {
    Work(Str),
    /// A table of a SAS library, or a file.
    Stored(Key),
    /// A table of a database, with its own columns.
    Database(Key, Rowset),
    Map(Key),
}

impl Target {
    /// What the session keeps its current rows under.
    pub fn slot(&self) -> Key {
        match self {
            Target::Work(name) => Key::ROOT.child(Kind::TempTable, name),
            Target::Stored(key) | Target::Database(key, _) | Target::Map(key) => *key,
        }
    }
}

impl Session<'_> {
    /// What a libref stands for; nothing for WORK.
    pub fn library(&self, libref: &str) -> Option<Library> {
        let mut libref = Str::from(libref);
        for _ in 0..8 {
            if libref.eq_ignore_ascii_case("work") {
                return None;
            }
            let assigned =
                self.librefs.get(&fold(&libref)).or_else(|| self.project.libraries.nearest(&libref, self.document));
            match assigned {
                Some(Library::Alias(other)) => libref = other.clone(),
                Some(library) => return Some(library.clone()),
                None => break,
            }
        }
        let mappings = self.estate.mappings;
        Some(match mappings.connection(&libref) {
            Some(_) => Library::Database(super::libraries::connection(&libref, "", &[], mappings)),
            None if libref.contains(['/', '\\']) => {
                Library::Tables { path: Some(mappings.file(&libref).into()), name: libref }
            }
            None => Library::named(&libref),
        })
    }

    /// A name of one level is in WORK, unless the program has assigned USER.
    fn default_library(&self) -> &'static str {
        if self.librefs.contains_key("user") { "user" } else { "work" }
    }

    pub fn locate(&mut self, dataset: &Dataset) -> Target {
        let Dataset { library, name, place, .. } = dataset;
        if name.eq_ignore_ascii_case("_last_")
            && let Some(last) = self.last.clone()
        {
            return self.locate(&Dataset { place: *place, ..last });
        }
        for variable in dataset.to_string().split('&').skip(1).filter_map(|rest| rest.split(|one| !is_word(one)).next())
        {
            self.report(
                UNRESOLVED.at(*place, format!("&{variable} is part of a table's name, and only known when SAS runs.")),
            );
        }
        match self.library(library.as_deref().unwrap_or(self.default_library())) {
            None => Target::Work(name.clone()),
            // With no letter of its name known, it cannot be told to be any other program's table.
            Some(_) if name.starts_with('&') && !name.contains('.') => Target::Work(dataset.to_string().into()),
            Some(library) => self.locate_in(&library, name, *place),
        }
    }

    pub fn locate_in(&mut self, library: &Library, name: &str, place: Place) -> Target {
        match library {
            Library::Database(connection) => {
                let name = ObjectName::from_parts([Name::bare(name)]);
                let table = self.estate.catalog.table(connection, &name, place, self.out);
                Target::Database(table.key, table.rows)
            }
            Library::Workbook(path) => self.sheet(path, name),
            Library::Maps(folder) => Target::Map(maps::element(folder, name, false, self.out).key),
            Library::Alias(_) => Target::Work(name.into()),
            Library::Tables { name: libref, path } => {
                let identity = self.project.libraries.identity(libref, library);
                let draft = self.out.mention_as(Key::ROOT, Kind::Library, libref, &identity);
                let parent = draft.detail("path", path.as_deref().unwrap_or_default()).key;
                let key = self.out.mention(parent, Kind::Table, name).key;
                // A relative path means another folder in each program.
                if let Some(path) =
                    path.as_ref().filter(|path| !path.contains('&') && (path.starts_with('/') || path.contains(":/")))
                {
                    self.findings.paths.insert((fold(&format!("{path}/{name}")), key), self.evidence.at(place));
                }
                Target::Stored(key)
            }
        }
    }

    pub fn sheet(&mut self, path: &str, name: &str) -> Target {
        Target::Stored(crate::workbook::sheet(self.estate.catalog.directory(), path, name, self.out))
    }

    fn file_at(&mut self, path: &str) -> Target {
        match path.starts_with('&') && !path.contains(['/', '\\', '.']) {
            true => Target::Work(path.into()),
            false => Target::Stored(self.estate.catalog.directory().file(path, self.out).key),
        }
    }

    /// The file that a path or a fileref starts `tokens` with. A fileref that leads to no file is the session's own.
    pub fn file(&mut self, tokens: &[Token]) -> Option<Target> {
        let first =
            tokens.first().filter(|first| !first.among("datalines cards datalines4 cards4 log print _webout"))?;
        let member = super::tokens::group(&tokens[1..]).map(|(member, _)| super::tokens::spell(member));
        Some(match (self.filerefs.get(&fold(&first.text)).cloned(), member) {
            _ if first.is_text() => self.file_at(&first.text),
            (Some(folder), Some(member)) => self.file_at(&format!("{folder}/{}", member.trim_matches(['"', '\'']))),
            (Some(path), None) => self.file_at(&path),
            (None, _) => Target::Work(format!("fileref {}", first.text).into()),
        })
    }

    /// The rows of a table, with its options applied.
    pub fn read(&mut self, dataset: &Dataset) -> Rowset {
        let target = self.locate(dataset);
        let mut rows = self.rows(&target, dataset.place);
        if let Target::Map(map) = target {
            for name in
                option(dataset.options, "filter").into_iter().flatten().filter(|token| !token.among("and or not"))
            {
                let filter = name.name().map(|name| maps::member(map, Kind::Filter, name, self.out));
                rows.influenced_by(filter.map(Source::identity).as_slice(), Role::Filter, Some(name.place));
            }
        }
        self.apply(&mut rows, dataset.options);
        rows
    }

    pub fn rows(&mut self, target: &Target, place: Place) -> Rowset {
        if let Some(rows) = self.tables.get(&target.slot()) {
            return Rowset::clone(rows);
        }
        match target {
            Target::Database(_, own) => own.clone(),
            Target::Stored(key) => self.shape(*key, Kind::Column),
            Target::Map(key) => self.shape(*key, Kind::DataItem),
            Target::Work(name) => {
                if !name.contains(['&', ' ']) {
                    self.report(MISSING_TABLE.at(place, format!("No step that was read makes the WORK table {name}.")));
                }
                let key = self.version(name, place);
                let open = Open { objects: vec![(key, Kind::TempColumn)], ..Open::default() };
                let rows = Rowset { open: vec![open], reads: vec![key], ..Rowset::default() };
                self.tables.insert(target.slot(), Rc::new(rows.clone()));
                rows
            }
        }
    }

    /// An object as the project's programs leave it.
    pub fn shape(&mut self, key: Key, kind: Kind) -> Rowset {
        self.findings.asked_shapes.insert(key);
        let shape = self.findings.shapes.get(&key).or(self.knowledge.shapes.get(&key));
        let open = shape.is_none_or(|shape| shape.open).then(|| Open { objects: vec![(key, kind)], ..Open::default() });
        let columns = shape.map(|shape| shape.columns.clone()).unwrap_or_default();
        for column in columns.iter().filter(|_| kind == Kind::Column) {
            // What was learnt in an earlier reading need not be stated by the last.
            self.out.mention(key, kind, &column.name);
        }
        Rowset { columns, open: open.into_iter().collect(), reads: vec![key], ..Rowset::default() }
    }

    fn version(&mut self, name: &str, place: Place) -> Key {
        let work = self.out.define(self.owner(), Kind::Section, "WORK").key;
        let identity = self.identity(work, name);
        let key = self.out.define_as(work, Kind::TempTable, name, &identity).at(place).key;
        self.origins.insert(key, Vec::new());
        self.work_names.insert(fold(name));
        key
    }

    /// Makes a table anew, after applying its options.
    pub fn write(&mut self, dataset: &Dataset, mut rows: Rowset) {
        if !dataset.name.eq_ignore_ascii_case("_null_") {
            self.apply(&mut rows, dataset.options);
            let target = self.locate(dataset);
            self.store(&target, rows, dataset.place);
            if !dataset.name.eq_ignore_ascii_case("_last_") {
                self.last = Some(Dataset::new(dataset.library.as_deref(), &dataset.name, dataset.place));
            }
        }
    }

    /// The rows that a table has before more are added, unless it is a WORK table that is not there yet.
    pub fn existing(&mut self, target: &Target, place: Place) -> Option<Rowset> {
        (!matches!(target, Target::Work(_)) || self.tables.contains_key(&target.slot()))
            .then(|| self.rows(target, place))
    }

    /// Adds rows by name. Columns that the table is known to lack are dropped.
    pub fn append(&mut self, dataset: &Dataset, rows: Rowset) {
        let (target, place) = (self.locate(dataset), dataset.place);
        let Some(base) = self.existing(&target, place) else { return self.store(&target, rows, place) };
        let mut added = rows;
        if base.open.is_empty() && !base.columns.is_empty() {
            let columns = base.columns.iter().filter_map(|own| self.column(&added, &own.name, place)).collect();
            added = Rowset { columns, ..emptied(&added) };
        }
        self.change(&target, base, added, place);
    }

    /// Gives a table more values, and leaves it the ones that it had.
    pub fn change(&mut self, target: &Target, mut base: Rowset, added: Rowset, place: Place) {
        base.inherit(&added);
        added.columns.into_iter().for_each(|column| {
            // The table's own unlisted column of this name goes on too.
            let own = base.column(&column.name, self.out).filter(|_| base.position(&column.name).is_none());
            own.into_iter().chain([column]).for_each(|column| add(&mut base, column));
        });
        let listed = base.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
        for open in &added.open {
            for name in listed.iter().filter(|name| open.admits(name)) {
                let sources = open.sources(name, self.out).into_iter().map(|source| source.guessed(true)).collect();
                add(&mut base, RowColumn { name: name.clone(), sources, ..RowColumn::default() });
            }
        }
        base.open.extend(added.open);
        self.store(target, base, place);
    }

    pub fn store(&mut self, target: &Target, mut rows: Rowset, place: Place) {
        let (key, kind) = match target {
            Target::Work(name) => (self.version(name, place), Kind::TempColumn),
            Target::Stored(key) | Target::Database(key, _) => (*key, Kind::Column),
            Target::Map(_) => return,
        };
        let declared = match target {
            Target::Database(_, own) if own.open.is_empty() => Some(own),
            _ => None,
        };
        if let Some(own) = declared.filter(|_| !rows.open.is_empty()) {
            rows.columns = own.columns.iter().filter_map(|column| self.column(&rows, &column.name, place)).collect();
            rows.open.clear();
        }
        let mut now = Rowset { reads: vec![key], ..Rowset::default() };
        for (position, column) in rows.columns.iter().enumerate().filter(|(_, column)| !column.name.is_empty()) {
            let listed = declared.and_then(|own| own.columns[own.position(&column.name)?].sources.first());
            let member = match listed {
                Some(own) => own.key,
                // A stored column is left undefined, so that it is also traced through what other steps pass on.
                None => {
                    let draft = match kind {
                        Kind::Column => self.out.mention(key, kind, &column.name),
                        _ => self.out.define(key, kind, &column.name),
                    };
                    draft.at(column.place.unwrap_or(place)).position(position).typed(column.data_type.clone()).key
                }
            };
            if column.place.is_none()
                && kind == Kind::TempColumn
                && column.sources.iter().all(|source| self.blank.contains(&source.key))
            {
                self.blank.insert(member);
            }
            for &source in column.sources.iter().filter(|source| source.key != member || source.role != Role::Identity)
            {
                let span = self.spans.get(&(fold(&column.name), source.key)).copied();
                self.out.derives(source, member, self.evidence.at(span.or(column.place)));
            }
            now.columns.push(RowColumn { data_type: column.data_type.clone(), ..RowColumn::of(&column.name, member) });
        }
        self.pass_on(&rows, key, kind, &mut now);
        self.feed(&rows, key, kind == Kind::TempColumn);
        match target {
            Target::Work(_) => now.influences = rows.influences,
            Target::Stored(_) => self.learn(key, &now, place),
            _ if declared.is_some() => return,
            _ => {}
        }
        self.tables.insert(target.slot(), Rc::new(now));
    }

    /// Hands the unlisted columns of `rows` to the table that they fill.
    fn pass_on(&mut self, rows: &Rowset, key: Key, kind: Kind, now: &mut Rowset) {
        let mut passed = Vec::new();
        for open in &rows.open {
            let mut open = open.clone();
            open.objects.retain(|(object, _)| *object != key);
            open.except.extend(now.columns.iter().filter(|_| kind == Kind::Column).map(|column| column.name.clone()));
            passed.extend((!open.objects.is_empty()).then_some(open));
        }
        passed.iter().for_each(|open| self.out.pass_through(open.clone(), key, self.evidence));
        if let Some((first, others)) = rows.open.split_first() {
            let gone = first.except.iter().filter(|name| others.iter().all(|open| !open.admits(name)));
            let objects = (kind == Kind::Column || !passed.is_empty()).then_some((key, kind)).into_iter().collect();
            now.open.push(Open { objects, except: gone.cloned().collect(), inferred: false });
        }
        self.passes.entry(key).or_default().extend(passed);
    }

    /// States what fills a table and decides its rows. A stored one gets all that lies behind WORK tables.
    pub fn feed(&mut self, rows: &Rowset, key: Key, is_work: bool) {
        let behind = |read: &Key| self.origins.get(read).cloned().unwrap_or_else(|| vec![*read]);
        let mut origins: Vec<Key> = rows.reads.iter().flat_map(behind).collect();
        origins.sort_unstable();
        origins.dedup();
        let mut own = emptied(rows);
        if is_work {
            let step = self.evidence.via;
            own.influences.retain(|influence| *self.first_applied.entry(*influence).or_insert(step) == step);
            self.origins.insert(key, origins);
        } else {
            own.reads.extend(origins);
        }
        self.out.fill_object(&own, key, self.evidence);
    }

    /// Defines a table that a program writes, and tells other programs its columns.
    fn learn(&mut self, key: Key, now: &Rowset, place: Place) {
        let Some((parent, kind, name)) =
            self.out.element(key).map(|draft| (draft.parent, draft.kind, draft.name.clone()))
        else {
            return;
        };
        self.out.define(parent, kind, &name).at(place);
        // A table that was read before it was written had columns that only its readers show.
        let open = !now.open.is_empty() || now.columns.is_empty() || self.findings.asked_shapes.contains(&key);
        let shape = self.findings.shapes.entry(key).or_insert_with(|| Shape { name, ..Shape::default() });
        shape.open |= open;
        let earlier = std::mem::replace(&mut shape.columns, now.columns.clone());
        shape.columns.extend(earlier.into_iter().filter(|column| now.position(&column.name).is_none()));
    }

    /// Rows that a step prints or returns.
    pub fn present(&mut self, rows: &Rowset) {
        let Some((step, place)) = self.evidence.via.zip(self.evidence.place) else { return };
        let identity = self.identity(step, "Output");
        let key = self.out.define_as(step, Kind::ResultSet, "Output", &identity).at(place).key;
        for (position, column) in rows.columns.iter().enumerate() {
            let name =
                if column.name.is_empty() { format!("Column {}", position + 1).into() } else { column.name.clone() };
            let member = self.out.define(key, Kind::ResultColumn, &name).at(column.place).position(position).key;
            self.out.fill_member(column, member, self.evidence);
        }
        self.feed(rows, key, false);
    }
}
