//! The keys of nodes. They are computed from names, so finding a node takes one index lookup.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The `key` of the element with this id.
pub fn element(project: &str, id: &str) -> i64 {
    of(&[project, id])
}

/// The `key` of a document, which an edge holds as `document`.
pub fn document(project: &str, scan: &str, path: &str) -> i64 {
    of(&[project, scan, path])
}

pub fn scan(project: &str, name: &str) -> i64 {
    of(&[project, name])
}

/// A key for whatever these names identify together.
pub fn of(names: &[&str]) -> i64 {
    let Some((first, rest)) = names.split_first() else { return 0 };
    rest.iter().fold(xxh3_64(first.as_bytes()), |seed, name| xxh3_64_with_seed(name.as_bytes(), seed)) as i64
}

/// Sixteen random hexadecimal digits, for a node that has no name.
pub fn random_id() -> String {
    format!("{:016x}", getrandom::u64().expect("the operating system gives random numbers"))
}
