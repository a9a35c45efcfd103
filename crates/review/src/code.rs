//! Code with its formatting taken out.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// Words whose coming or going changes which rows there are.
const STRUCTURAL: &[&str] = &[
    "distinct", "top", "limit", "where", "having", "qualify", "join", "left", "right", "full", "union", "all",
    "except", "group", "not", "and", "or",
];

fn hash(token: &str) -> u64 {
    FxBuildHasher.hash_one(token)
}

/// The tokens of SQL, M, DAX, MDX or SAS, as it stands or escaped inside XML or JSON. White space, comments, quotes around
/// names, letter case outside strings, semicolons and `AS` make no difference.
pub fn tokens(code: &str, file: &str) -> Vec<u64> {
    let is_sql = file.to_ascii_lowercase().ends_with("sql");
    let code = if is_sql { code.into() } else { quick_xml::escape::unescape(code).unwrap_or(code.into()) };
    let (mut tokens, mut rest) = (Vec::new(), &*code);
    while let Some(first) = rest.chars().next() {
        let until =
            |close: &str, skip: usize| rest[skip..].find(close).map_or(rest.len(), |at| skip + at + close.len());
        let length = match first {
            '-' if rest.starts_with("--") => until("\n", 2),
            '/' if rest.starts_with("//") && !is_sql => until("\n", 2),
            '/' if rest.starts_with("/*") => until("*/", 2),
            '\\' if !is_sql && rest[1..].starts_with(['n', 'r', 't']) => 2,
            '\'' => {
                tokens.push(hash(&rest[..until("'", 1)]));
                until("'", 1)
            }
            '[' | '`' | '"' if first != '"' || is_sql => {
                let length = until(if first == '[' { "]" } else { &rest[..1] }, 1);
                let words = rest[..length]
                    .split(|next: char| !next.is_alphanumeric() && next != '_')
                    .filter(|word| !word.is_empty());
                tokens.extend(words.map(|word| hash(&word.to_lowercase())));
                length
            }
            _ if first.is_alphanumeric() || first == '_' => {
                let length = rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len());
                let word = rest[..length].to_lowercase();
                tokens.extend((!["as", "inner", "outer"].contains(&word.as_str())).then(|| hash(&word)));
                length
            }
            _ if first.is_whitespace() || ";\"\\".contains(first) => first.len_utf8(),
            _ => {
                tokens.push(hash(&rest[..first.len_utf8()]));
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    tokens
}

pub fn fingerprint(code: &str, file: &str) -> u64 {
    FxBuildHasher.hash_one(tokens(code, file))
}

/// Whether one is the other with only names and signs put in, as when a column joins a list.
pub fn differ_only_in_lists(one: &[u64], other: &[u64]) -> bool {
    let (shorter, longer) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let structural: Vec<u64> = STRUCTURAL.iter().map(|word| hash(word)).collect();
    let mut wanted = shorter.iter().peekable();
    longer.iter().all(|token| wanted.next_if_eq(&token).is_some() || !structural.contains(token))
        && wanted.peek().is_none()
}
