//! The handle by which readers refer to an element.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Kind, Str, fold};

/// A hash of an element's id. Any thread can compute it with no shared state, and two readers that name the
/// same thing get the same key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// The parent of every system.
    pub const ROOT: Key = Key(0);

    /// The key of the child with this name, ignoring letter case.
    pub fn child(self, kind: Kind, name: &str) -> Key {
        self.child_exact(kind, &fold(name))
    }

    /// The key of the child with this identity, taken as it is.
    pub fn child_exact(self, kind: Kind, identity: &str) -> Key {
        let seed = match kind.tag() {
            "" => self.0,
            tag => xxh3_64_with_seed(tag.as_bytes(), !self.0),
        };
        Key(xxh3_64_with_seed(identity.as_bytes(), seed))
    }

    /// Stands for one of these keys until the linker knows which.
    pub(crate) fn choice(keys: impl Iterator<Item = Key>) -> Key {
        Key(keys.fold(u64::MAX, |seed, key| xxh3_64_with_seed(&key.0.to_le_bytes(), seed)))
    }
}

/// One step of an id. Delimiters inside the identity are escaped, so different paths never give one id.
pub fn id_step(kind: Kind, identity: &str) -> Str {
    let mut step = Str::const_new(kind.tag());
    if !step.is_empty() {
        step.push(':');
    }
    for character in identity.chars() {
        match character {
            '%' => step.push_str("%25"),
            '/' => step.push_str("%2F"),
            ':' => step.push_str("%3A"),
            other => step.push(other),
        }
    }
    step
}
