//! Finding elements by name. What a user types is split into words before it reaches Lucene, so it holds no operator.

use std::collections::HashSet;

use lineal_model::{Kind, Level, fold};
use serde_json::json;

use super::words::{kind_term, project_term, suffix_term, words};
use super::{Node, Page, Reader};
use crate::Result;

/// How many of Lucene's best matches are ranked again by our own measure.
const SHORTLIST: usize = 300;
const MOST_ANNOTATED: usize = 2_000;
const MOST_WORDS: usize = 24;
const MOST_CANDIDATES: usize = 50;
const MOST_SUGGESTIONS: usize = 5;

/// The insides of processes, which repeat the names of the columns that people look for.
const MINOR: &[Kind] = &[
    Kind::TempColumn,
    Kind::ResultColumn,
    Kind::FlowColumn,
    Kind::Variable,
    Kind::Parameter,
    Kind::Statement,
    Kind::ResultSet,
    Kind::TempTable,
];

#[derive(Clone, Debug, Default)]
pub struct Search {
    pub text: String,
    /// Any, if empty.
    pub kinds: Vec<Kind>,
    /// The id of an element to look inside.
    pub root: Option<String>,
    pub first: usize,
}

#[derive(Clone, Debug)]
pub enum Resolution {
    One(Box<Node>),
    Ambiguous(Vec<Node>),
    /// With the nearest names, if any are near.
    Unknown(Vec<Node>),
}

impl Search {
    /// The start of a Lucene query. It names the project, so that no other project's elements use up the limit.
    fn clauses(&self, project: &str) -> String {
        match any_kind(self.kinds.iter().copied()) {
            kinds if kinds.is_empty() => format!("+{}", project_term(project)),
            kinds => format!("+{} +({kinds})", project_term(project)),
        }
    }
}

fn any_kind(kinds: impl Iterator<Item = Kind>) -> String {
    kinds.map(kind_term).collect::<Vec<_>>().join(" ")
}

/// A dotted name without the quotes of SQL.
fn unquoted(name: &str) -> String {
    name.replace(['[', ']', '"', '`'], "")
}

/// Every word starts a word of the name, or together they start one, as `order total` does `ORDERTOTAL`.
fn by_prefixes(typed: &[String]) -> String {
    let each: Vec<String> = typed.iter().map(|word| format!("+({word} {word}*)")).collect();
    format!("+(({}) {}*)", each.join(" "), typed.concat())
}

/// The letters are the starts of two or three words, as `ordtot` is of `order total`.
fn by_pieces(letters: &str) -> Option<String> {
    let cuts: Vec<usize> = letters.char_indices().map(|(at, _)| at).skip(2).collect();
    if !(1..=22).contains(&cuts.len()) {
        return None;
    }
    let mut ways = Vec::new();
    for (index, &cut) in cuts.iter().enumerate() {
        ways.push(format!("(+{}* +{}*)", &letters[..cut], &letters[cut..]));
        // Of three pieces, each has at least two letters.
        for &next in cuts[..cuts.len() - 1].iter().skip(index + 2) {
            ways.push(format!("(+{}* +{}* +{}*)", &letters[..cut], &letters[cut..next], &letters[next..]));
        }
    }
    Some(format!("+({})", ways.join(" ")))
}

/// Whether the letters are the starts of some of the words, in order.
fn abbreviates(letters: &str, words: &[String]) -> bool {
    let mut spelt = vec![false; letters.len() + 1];
    spelt[0] = true;
    for word in words {
        for start in (0..letters.len()).rev() {
            if spelt[start] {
                let shared = letters.bytes().skip(start).zip(word.bytes()).take_while(|(own, its)| own == its).count();
                spelt[start..=start + shared].fill(true);
            }
        }
    }
    spelt[letters.len()]
}

/// Lower is better: the very name, then names that start so, then the rest; people's things before a process's.
fn rank(letters: &str, node: &Node) -> impl Ord + use<> {
    let name = words(&node.name).concat();
    let closeness = if name == letters { 0 } else { 2 - u8::from(name.starts_with(letters)) };
    (MINOR.contains(&node.kind), closeness, name.len(), node.kind.level(), node.path.len(), node.id.clone())
}

impl Reader {
    /// The best matches, those with the text as a dotted suffix first, and whether there are more.
    pub async fn search(&self, search: &Search) -> Result<(Vec<Node>, bool)> {
        let text = search.text.trim();
        let mut found = self.by_suffix(search, text, search.first + 1).await?;
        let suffixes = found.len();
        let mut seen: HashSet<i64> = found.iter().map(|node| node.key).collect();

        let (qualifier, name) = text.trim_end_matches('.').rsplit_once('.').unwrap_or(("", text));
        let (around, typed) = (words(qualifier), words(name));
        // Each attempt is looser than the last: what must be in the name, what may be anywhere in the path.
        let mut attempts = Vec::new();
        if (1..=MOST_WORDS).contains(&(typed.len() + around.len())) && !typed.is_empty() {
            attempts.push((by_prefixes(&typed), typed.concat(), around.clone(), false));
            attempts.extend(by_pieces(&typed.concat()).map(|query| (query, typed.concat(), around.clone(), true)));
            let (leading, last) = typed.split_at(typed.len() - 1);
            if !leading.is_empty() {
                attempts.push((by_prefixes(last), last.concat(), [&around, leading].concat(), false));
            }
        }
        for (query, letters, around, pieces) in attempts {
            if found.len() > search.first {
                break;
            }
            let mut more = self.by_words(search, &query, &around, SHORTLIST.max(2 * search.first)).await?;
            more.retain(|node| (!pieces || abbreviates(&letters, &words(&node.name))) && seen.insert(node.key));
            more.sort_by_cached_key(|node| rank(&letters, node));
            found.append(&mut more);
        }
        // What people wrote counts for less than a name, but is never crowded out by names altogether.
        let mut annotated = self.by_annotation(search).await?;
        let shown: HashSet<i64> = found.iter().take(search.first).map(|node| node.key).collect();
        annotated.retain(|node| !shown.contains(&node.key));
        let room = annotated.len().min(search.first / 4);
        let at = found.len().min(suffixes.max(search.first - room));
        found.splice(at..at, annotated);
        seen.clear();
        found.retain(|node| seen.insert(node.key));
        let truncated = found.len() > search.first;
        found.truncate(search.first);
        Ok((found, truncated))
    }

    /// The element that an id or a dotted suffix means. Of several, only a whole dotted name picks one.
    pub async fn resolve(&self, name: &str) -> Result<Resolution> {
        let (exact, name, anything) = (self.element(name).await?, name.trim(), Search::default());
        if let Some(node) = exact {
            return Ok(Resolution::One(node.into()));
        }
        let mut found = self.by_suffix(&anything, name, MOST_CANDIDATES).await?;
        let names = [fold(name), fold(&unquoted(name))];
        let whole = found.iter().filter(|node| names.contains(&fold(&node.path))).count();
        Ok(match found.len() {
            0 => Resolution::Unknown(self.suggest(&unquoted(name)).await?),
            count if count == 1 || whole == 1 => Resolution::One(found.swap_remove(0).into()),
            _ => Resolution::Ambiguous(found),
        })
    }

    async fn by_annotation(&self, search: &Search) -> Result<Vec<Node>> {
        let mut ids = self.dictionary().search(&search.text, MOST_ANNOTATED).await?;
        ids.retain(|id| {
            search.root.as_ref().is_none_or(|root| Node::ancestor_ids(id).chain([&**id]).any(|above| above == root))
        });
        if search.kinds.is_empty() {
            ids.truncate(2 * search.first + 1);
        }
        let mut found = self.elements(&ids).await?;
        found.retain(|node| search.kinds.is_empty() || search.kinds.contains(&node.kind));
        Ok(found)
    }

    async fn by_suffix(&self, search: &Search, name: &str, first: usize) -> Result<Vec<Node>> {
        let mut spellings = vec![name.to_owned(), unquoted(name)];
        spellings.dedup();
        for name in spellings {
            let query = format!("{} +{}", search.clauses(self.project()), suffix_term(&name, 2));
            let parameters = json!({"query": query, "name": name, "root": search.root, "minor": MINOR, "first": first});
            let rows = self.rows(cypher!("read/search-suffix"), parameters).await?;
            if !rows.is_empty() {
                return Ok(self.nodes(rows));
            }
        }
        Ok(Vec::new())
    }

    async fn by_words(&self, search: &Search, query: &str, around: &[String], first: usize) -> Result<Vec<Node>> {
        // Optional terms only raise the score, so that a table is not crowded out by the columns named after it.
        let major = any_kind(Kind::ALL.iter().copied().filter(|kind| kind.level() <= Level::Object));
        let query = format!("{} {query} ({major})^0.2", search.clauses(self.project()));
        let parameters = json!({"query": query, "around": around, "root": search.root, "first": first});
        Ok(self.nodes(self.rows(cypher!("read/search-words"), parameters).await?))
    }

    /// Names near a misspelt one. The mistake may be in its last part, or in the part that says where to look.
    async fn suggest(&self, name: &str) -> Result<Vec<Node>> {
        let name = fold(name);
        let parts: Vec<&str> = name.rsplit('.').collect();
        let mut near = self.similar(parts[0]).await?;
        if let Some(holder) = parts.get(1) {
            let mut holders = self.similar(holder).await?;
            holders.retain(|node| node.facts.members > 0);
            let wanted = &name[..name.len() - parts[0].len() - 1];
            let keys: Vec<i64> = nearest(wanted, holders).iter().map(|node| node.key).collect();
            let held = self.members(&keys, Page { offset: 0, first: 2_000 }).await?;
            near.extend(held.into_iter().flat_map(|(_, members)| members));
        }
        Ok(nearest(&name, near))
    }

    async fn similar(&self, name: &str) -> Result<Vec<Node>> {
        let typed = words(name);
        if !(1..=MOST_WORDS / 2).contains(&typed.len()) {
            return Ok(Vec::new());
        }
        let mut ways: Vec<String> = typed.iter().map(|word| format!("{word} {word}~")).collect();
        ways.extend(by_pieces(&typed.concat()).map(|pieces| format!("({pieces})")));
        // A name typed in one case has lost its word breaks, but its first and last letters are still near words.
        let letters: Vec<char> = typed.concat().chars().collect();
        let ends = (3..letters.len().min(9)).flat_map(|count| [&letters[..count], &letters[letters.len() - count..]]);
        ways.extend(ends.map(String::from_iter));
        self.by_words(&Search::default(), &format!("+({})", ways.join(" ")), &[], SHORTLIST).await
    }
}

/// The few elements whose dotted name ends most like `name`, which is in lower case.
fn nearest(name: &str, nodes: Vec<Node>) -> Vec<Node> {
    let dots = name.matches('.').count();
    let allowed = (name.chars().count() / 3).clamp(2, 8);
    let distance = |node: &Node| {
        let start = node.path.rmatch_indices('.').nth(dots).map_or(0, |(at, _)| at + 1);
        strsim::osa_distance(name, &fold(&node.path[start..]))
    };
    let mut near: Vec<_> = nodes.into_iter().map(|node| (distance(&node), node)).collect();
    near.retain(|(distance, _)| *distance <= allowed);
    near.sort_by_cached_key(|(distance, node)| (*distance, MINOR.contains(&node.kind), node.id.clone()));
    near.dedup_by_key(|(_, node)| node.key);
    near.into_iter().take(MOST_SUGGESTIONS).map(|(_, node)| node).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_abbreviate_words_in_order() {
        let name = words("SalesOrderTotal");
        assert!(["ordtot", "salordtot", "salestotal"].iter().all(|letters| abbreviates(letters, &name)));
        assert!(["totord", "ordord", "rder"].iter().all(|letters| !abbreviates(letters, &name)));
    }
}
