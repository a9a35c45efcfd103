//! What READ mode lets through and an analyst must not have: files, URLs, other databases, and the server's insides.

use super::tokens::{Sort, Token};

const OPENERS: [&str; 6] = ["MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"];
const WRITES: [&str; 8] = ["CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "DROP", "FOREACH"];
const ELSEWHERE: [&str; 4] = ["USE", "SHOW", "TERMINATE", "CYPHER"];

const PROCEDURES: [&str; 7] = [
    "db.index.fulltext.queryNodes",
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.schema.visualization",
];
/// Neo4j's own functions that have a namespace. A plug-in's functions all have one.
const FUNCTIONS: [&str; 11] = [
    "date.truncate",
    "datetime.fromEpoch",
    "datetime.fromEpochMillis",
    "datetime.truncate",
    "duration.between",
    "duration.inDays",
    "duration.inMonths",
    "duration.inSeconds",
    "localdatetime.truncate",
    "point.distance",
    "point.withinBBox",
];

/// Says why one statement, without its final semicolon, may not be run.
pub(super) fn check(tokens: &[Token]) -> Result<(), String> {
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.is(text));
    for (at, token) in tokens.iter().enumerate() {
        let follows = |symbols: &[&str]| at > 0 && symbols.iter().any(|symbol| is(at - 1, symbol));
        // A property, a label, a parameter or a map's key may be spelt like a keyword.
        let is_keyword = token.sort == Sort::Word && !follows(&[".", ":", "$"]) && !is(at + 1, ":");
        let among = |words: &[&str]| is_keyword && words.iter().any(|word| token.is(word));
        if token.is(";") {
            return Err("Send one statement at a time.".into());
        } else if among(&WRITES) {
            return Err(format!("Queries here only read, so {} cannot be used.", token.text));
        } else if among(&ELSEWHERE) || (token.is("LOAD") && is(at + 1, "CSV")) {
            return Err(format!("{} cannot be used here. If it is a name, put it in backticks.", token.text));
        } else if among(&["CALL"]) && !is(at + 1, "{") && !is(at + 1, "(") {
            allow("procedure", &dotted(&tokens[at + 1..]).0, &PROCEDURES)?;
        }
        // Each dotted name is read once, from its first part. A procedure's has been checked above.
        let continues = follows(&["."]) && at > 1 && tokens[at - 2].name().is_some();
        let is_procedure = follows(&["CALL"]) && !(at > 1 && [".", ":", "$"].iter().any(|symbol| is(at - 2, symbol)));
        if !continues && !is_procedure {
            let (name, length) = dotted(&tokens[at..]);
            if name.contains('.') && is(at + length, "(") {
                allow("function", &name, &FUNCTIONS)?;
            }
        }
    }
    match tokens.first() {
        Some(first) if OPENERS.iter().any(|opener| first.is(opener)) => Ok(()),
        _ => Err(format!("A query starts with one of {}.", OPENERS.join(", "))),
    }
}

fn allow(sort: &str, name: &str, allowed: &[&str]) -> Result<(), String> {
    match allowed.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        true => Ok(()),
        false => Err(format!("The {sort} {name:?} cannot be used here. These can: {}.", allowed.join(", "))),
    }
}

/// The dotted name that the tokens start with, and how many of them it takes.
fn dotted(tokens: &[Token]) -> (String, usize) {
    let Some(mut name) = tokens.first().and_then(Token::name) else { return (String::new(), 0) };
    let mut length = 1;
    while let [dot, part, ..] = &tokens[length..]
        && let Some(part) = part.name().filter(|_| dot.is("."))
    {
        name += &format!(".{part}");
        length += 2;
    }
    (name, length)
}
