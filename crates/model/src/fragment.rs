//! The piece of the graph that one reader, on one thread, writes.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::settle::Use;
use crate::{Diagnostic, EdgeType, Evidence, Key, Kind, Link, Open, Place, Role, Source, Str, fold};

/// An element before linking. Where several fragments hold one key, a definition beats a mention.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub key: Key,
    pub parent: Key,
    pub kind: Kind,
    pub name: Str,
    pub(crate) identity: Str,
    /// False when it is only known from being used.
    pub defined: bool,
    pub inferred: bool,
    pub place: Option<Place>,
    pub data_type: Option<Str>,
    pub ordinal: Option<u32>,
    pub details: Vec<(Str, String)>,
}

impl Draft {
    pub fn at(&mut self, place: impl Into<Option<Place>>) -> &mut Self {
        self.place = place.into().or(self.place);
        self
    }

    /// Its type as SQL or the tool spells it, such as `nvarchar(50)`; see [`crate::DataType`].
    pub fn typed(&mut self, data_type: Option<impl Into<Str>>) -> &mut Self {
        self.data_type = data_type.map(Into::into).or(self.data_type.take());
        self
    }

    /// Its position among its parent's children, from 0.
    pub fn position(&mut self, ordinal: usize) -> &mut Self {
        self.ordinal = Some(ordinal as u32);
        self
    }

    /// A fact to show with it, such as `description`, `expression`, `schedule` or `url`. An empty value is left out.
    pub fn detail(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        let value = value.into();
        if !value.is_empty() {
            self.details.retain(|(own, _)| own != name);
            self.details.push((name.into(), value));
        }
        self
    }

    pub fn guessed(&mut self, guess: bool) -> &mut Self {
        self.inferred |= guess;
        self
    }
}

/// `target` also has every column of `open`, which nobody has listed.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub open: Open,
    pub target: Key,
    pub evidence: Evidence,
}

/// `key` stands for the members of whichever one of `sides` turns out to exist.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub key: Key,
    pub sides: Vec<Vec<Key>>,
    /// For when none does, or several do.
    pub diagnostic: Diagnostic,
}

/// Elements, edges and diagnostics. Stating any of them twice does no harm.
#[derive(Debug, Default)]
pub struct Fragment {
    pub(crate) elements: FxHashMap<Key, Draft>,
    pub(crate) links: Vec<Link>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) uses: Vec<Use>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Fragment {
    /// Defines the child of `parent` that has this name, ignoring letter case.
    pub fn define(&mut self, parent: Key, kind: Kind, name: &str) -> &mut Draft {
        self.define_as(parent, kind, name, &fold(name))
    }

    /// Defines a child whose id takes `identity` in place of its name: an ordinal, or a name whose case matters.
    pub fn define_as(&mut self, parent: Key, kind: Kind, name: &str, identity: &str) -> &mut Draft {
        let draft = self.mention_as(parent, kind, name, identity);
        if !draft.defined {
            (draft.defined, draft.kind, draft.name) = (true, kind, name.into());
        }
        draft
    }

    /// Refers to a child that may be defined elsewhere. If it is not, it is external.
    pub fn mention(&mut self, parent: Key, kind: Kind, name: &str) -> &mut Draft {
        self.mention_as(parent, kind, name, &fold(name))
    }

    pub fn mention_as(&mut self, parent: Key, kind: Kind, name: &str, identity: &str) -> &mut Draft {
        let key = parent.child_exact(kind, identity);
        self.elements.entry(key).or_insert_with(|| Draft {
            key,
            parent,
            kind,
            name: name.into(),
            identity: identity.into(),
            defined: false,
            inferred: false,
            place: None,
            data_type: None,
            ordinal: None,
            details: Vec::new(),
        })
    }

    /// An element that this fragment has defined or mentioned.
    pub fn element(&mut self, key: Key) -> Option<&mut Draft> {
        self.elements.get_mut(&key)
    }

    /// The value of `source` is used by the member `target`.
    pub fn derives(&mut self, source: Source, target: Key, evidence: Evidence) {
        let evidence = evidence.guessed(source.inferred);
        self.links.push(Link {
            from: source.key,
            to: target,
            kind: EdgeType::Derives,
            role: Some(source.role),
            evidence,
        });
    }

    /// The member `source` decides the rows of the object or part `target`.
    pub fn influences(&mut self, source: Key, role: Role, target: Key, evidence: Evidence) {
        self.links.push(Link { from: source, to: target, kind: EdgeType::Influences, role: Some(role), evidence });
    }

    /// Data moves from one object to another.
    pub fn feeds(&mut self, source: Key, target: Key, evidence: Evidence) {
        self.link(source, EdgeType::Feeds, target, evidence);
    }

    /// An edge that has no role.
    pub fn link(&mut self, from: Key, kind: EdgeType, to: Key, evidence: Evidence) {
        self.links.push(Link { from, to, kind, role: None, evidence });
    }

    /// `target` takes every column of `open` under its own name, as with `SELECT *` over a table that has no DDL.
    /// The linker traces each member of `target` that is mentioned and never defined back to `open`, through any
    /// number of such steps.
    pub fn pass_through(&mut self, open: Open, target: Key, evidence: Evidence) {
        self.passes.push(Pass { open, target, evidence });
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Marks as guesses the edges that were stated since there were `count` of them.
    pub fn guess_links_from(&mut self, count: usize) {
        self.links[count..].iter_mut().for_each(|link| link.evidence.inferred = true);
    }

    /// Takes in all that `other` holds. The result does not depend on the order in which fragments are absorbed.
    pub fn absorb(&mut self, other: Fragment) {
        for (key, draft) in other.elements {
            match self.elements.entry(key) {
                Entry::Vacant(entry) => _ = entry.insert(draft),
                Entry::Occupied(entry) => entry.into_mut().merge(draft),
            }
        }
        self.links.extend(other.links);
        self.passes.extend(other.passes);
        self.choices.extend(other.choices);
        self.uses.extend(other.uses);
        self.diagnostics.extend(other.diagnostics);
    }
}

impl Draft {
    fn precedence(&self) -> impl Ord + '_ {
        (!self.defined, self.place.is_none(), self.kind, &self.name, self.place, self.ordinal.is_none(), self.ordinal)
    }

    /// Keeps the better of two drafts of one element, with whatever only the other knows.
    fn merge(&mut self, mut other: Draft) {
        if other.precedence() < self.precedence() {
            std::mem::swap(self, &mut other);
        }
        self.inferred |= other.inferred;
        self.data_type = match (self.data_type.take(), other.data_type) {
            (Some(own), Some(their)) if self.defined == other.defined => Some(own.min(their)),
            (own, their) => own.or(their),
        };
        for (name, value) in other.details {
            match self.details.iter_mut().find(|(own, _)| *own == name) {
                Some((_, own)) if self.defined == other.defined && value < *own => *own = value,
                Some(_) => {}
                None => self.details.push((name, value)),
            }
        }
    }
}
