//! Cubes and tabular models as their clients see them: dimensions with attributes, and measures.

use lineal_model::{Fragment, Key, Kind, Mappings, Str, fold, same_name};
use rustc_hash::FxHashMap;

/// A measure, attribute or column, with the object that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub key: Key,
    pub object: Key,
}

/// Things by name, whatever its letter case.
#[derive(Clone)]
pub struct Named<T>(FxHashMap<Str, T>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> Named<T> {
    pub fn insert(&mut self, name: &str, value: T) {
        self.0.insert(fold(name), value);
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.get(&fold(name))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }
}

/// A dimension of a cube, or a table of a tabular model.
#[derive(Clone, Default)]
pub struct Dimension {
    pub attributes: Named<Member>,
    /// Each with its levels, from the top.
    pub hierarchies: Named<Vec<(Str, Member)>>,
    /// Of a table: its element, and its columns in order.
    pub object: Option<Key>,
    pub columns: Vec<(Str, Member)>,
}

impl Dimension {
    pub fn add_column(&mut self, name: &str, member: Member) {
        self.attributes.insert(name, member);
        self.columns.push((name.into(), member));
    }
}

/// A cube, or a whole tabular model.
#[derive(Clone)]
pub struct Cube {
    /// The name of its database, then any others that it is deployed under.
    pub databases: Vec<Str>,
    /// Its name and those of its perspectives. Empty for a tabular model, which answers to any.
    pub names: Vec<Str>,
    /// By the name that queries use: in a cube, the role's.
    pub dimensions: Named<Dimension>,
    pub measures: Named<Member>,
    pub kpis: Named<Member>,
    /// Named sets, with the members that choose what is in them.
    pub sets: Named<Vec<Member>>,
    /// The model and the cube, when no file defines them. Then any name is taken to exist.
    pub external: Option<(Key, Key)>,
}

impl Cube {
    pub fn new(databases: Vec<Str>, names: Vec<Str>) -> Self {
        let (dimensions, measures, kpis, sets) = Default::default();
        Self { databases, names, dimensions, measures, kpis, sets, external: None }
    }

    /// A cube that is only known from being queried.
    pub fn unknown(database: Option<&str>, name: &str, out: &mut Fragment) -> Self {
        let model = out.mention(Key::ROOT, Kind::Model, database.unwrap_or(name)).key;
        Self { external: Some((model, out.mention(model, Kind::Cube, name).key)), ..Self::new(Vec::new(), Vec::new()) }
    }

    pub fn measure(&self, name: &str, out: &mut Fragment) -> Option<Member> {
        match self.external {
            Some((_, cube)) => Some(Member { key: out.mention(cube, Kind::Measure, name).key, object: cube }),
            None => self.measures.get(name).copied(),
        }
    }

    /// The attributes that a dimension and the names after it stand for: one for an attribute or a level, and one for
    /// each level of a hierarchy. A name that follows those is a member's, and is passed over. `None` if the cube has
    /// no such dimension, or the dimension no such attribute.
    pub fn attributes(&self, dimension: &str, names: &[&str], out: &mut Fragment) -> Option<Vec<Member>> {
        if let Some((model, _)) = self.external {
            let object = out.mention(model, Kind::Dimension, dimension).key;
            let name = names.get(1).or(names.first());
            return Some(
                name.map(|name| Member { key: out.mention(object, Kind::Attribute, name).key, object })
                    .into_iter()
                    .collect(),
            );
        }
        let dimension = self.dimensions.get(dimension)?;
        let level = |levels: &[(Str, Member)], name: &str| {
            levels.iter().find(|(own, _)| same_name(own, name)).map(|level| level.1)
        };
        let Some((first, rest)) = names.split_first() else { return Some(Vec::new()) };
        if let Some(levels) = dimension.hierarchies.get(first) {
            let named = rest.first().and_then(|name| level(levels, name));
            return Some(named.map_or_else(|| levels.iter().map(|level| level.1).collect(), |member| vec![member]));
        }
        // Old queries leave the hierarchy out.
        let any_level = || dimension.hierarchies.values().filter_map(|levels| level(levels, first)).min();
        Some(vec![dimension.attributes.get(first).copied().or_else(any_level)?])
    }
}

/// The cubes and models of a project, in the order of their files.
#[derive(Default)]
pub struct Cubes(pub Vec<Cube>);

impl Cubes {
    /// The cube that a connection's database and a query's `FROM` name, and whether it is a guess. A project is often
    /// deployed under another name, so when no database has the name, the only cube of that name will do.
    pub fn find(&self, database: Option<&str>, cube: &str, mappings: &Mappings) -> Option<(&Cube, bool)> {
        let has = |names: &[Str], name: &str| names.iter().any(|own| same_name(own, name));
        let database = database.map(|name| mappings.model(name));
        let here: Vec<&Cube> =
            self.0.iter().filter(|one| database.is_some_and(|name| has(&one.databases, name))).collect();
        if !here.is_empty() {
            return here
                .into_iter()
                .find(|one| one.names.is_empty() || has(&one.names, cube))
                .map(|found| (found, false));
        }
        let mut named = self.0.iter().filter(|one| has(&one.names, cube));
        named.next().filter(|_| named.next().is_none()).map(|found| (found, true))
    }

    /// The cube or model for a client that uses these fields, each given as a table and a name, and whether it is a
    /// guess. When no database has the name, it is the one that has the most of the fields, and at least four in five.
    pub fn serving(
        &self,
        database: Option<&str>,
        cube: Option<&str>,
        fields: &[(&str, &str)],
        mappings: &Mappings,
    ) -> Option<(&Cube, bool)> {
        let has = |names: &[Str], name: &str| names.iter().any(|own| same_name(own, name));
        let is_named = |one: &&Cube| {
            let is_cube = one.names.is_empty() || cube.is_none_or(|cube| has(&one.names, cube));
            is_cube && database.is_some_and(|name| has(&one.databases, mappings.model(name)))
        };
        let named: Vec<&Cube> = self.0.iter().filter(is_named).collect();
        if let [only] = named[..] {
            return Some((only, false));
        }
        let fields: std::collections::BTreeSet<_> = fields.iter().collect();
        let score = |one: &Cube| {
            let is_in =
                |table: &Dimension, name| table.attributes.get(name).is_some() || table.hierarchies.get(name).is_some();
            let is_known = |table, name| {
                one.measures.get(name).is_some() || one.dimensions.get(table).is_some_and(|own| is_in(own, name))
            };
            fields.iter().filter(|(table, name)| is_known(table, name)).count()
        };
        let candidates = if named.is_empty() { self.0.iter().collect() } else { named.clone() };
        let mut scored: Vec<(usize, &Cube)> = candidates.into_iter().map(|one| (score(one), one)).collect();
        scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        let &(best, found) = scored.first()?;
        let is_clear = best > 0 && best * 5 >= fields.len() * 4 && scored.get(1).is_none_or(|&(next, _)| next < best);
        (is_clear || !named.is_empty()).then_some((found, true))
    }
}
