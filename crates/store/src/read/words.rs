//! The terms under which an element is indexed for search. We split names ourselves, so that the index needs no
//! analysis and no term holds a character that Lucene would take for an operator.

use lineal_model::{Kind, fold};
use xxhash_rust::xxh3::xxh3_64;

/// Lucene refuses very long terms, and nobody types them.
const LONGEST_WORD: usize = 40;

/// The words of a name in lower case: `XMLOrder_total2` gives `xml`, `order`, `total` and `2`.
/// Each ideograph or kana is a word, since those scripts put no space between words.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous: Option<char> = None;
    let mut characters = text.chars().peekable();
    while let Some(current) = characters.next() {
        if !current.is_alphanumeric() {
            previous = None;
            continue;
        }
        let continues = previous.is_some_and(|previous| {
            let starts_word = previous.is_lowercase() || characters.peek().is_some_and(|next| next.is_lowercase());
            previous.is_numeric() == current.is_numeric()
                && !(current.is_uppercase() && starts_word)
                && !(stands_alone(previous) || stands_alone(current))
        });
        match words.last_mut() {
            Some(word) if continues && word.len() >= LONGEST_WORD => {}
            Some(word) if continues => word.extend(current.to_lowercase()),
            _ => words.push(current.to_lowercase().collect()),
        }
        previous = Some(current);
    }
    words
}

fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// A term that stands for a whole text. No word starts with `_`, so no prefix of a word finds it.
fn whole(text: &str) -> String {
    format!("_{:010x}", xxh3_64(text.as_bytes()) >> 24)
}

pub(crate) fn project_term(project: &str) -> String {
    whole(&format!("\0{project}"))
}

pub(crate) fn kind_term(kind: Kind) -> String {
    format!("_{}", kind.name())
}

/// The term for what follows the `count`th dot from the end of a dotted name, or for all of it if it has fewer.
pub(crate) fn suffix_term(path: &str, count: usize) -> String {
    let start = path.rmatch_indices('.').nth(count - 1).map_or(0, |(at, _)| at + 1);
    whole(&fold(&path[start..]))
}

/// The value of an element's `search` property.
pub fn search_terms(project: &str, kind: Kind, name: &str, path: &str) -> String {
    let mut terms = words(name);
    terms.extend([project_term(project), kind_term(kind), suffix_term(path, 1), suffix_term(path, 2)]);
    terms.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_digits_and_punctuation() {
        assert_eq!(words("XMLOrder_total2"), ["xml", "order", "total", "2"]);
        assert_eq!(words("[Order Total] (€)"), ["order", "total"]);
        assert_eq!(words("CustomerID"), ["customer", "id"]);
        assert_eq!(words("売上Größe"), ["売", "上", "größe"]);
        assert!(words("+-&&*").is_empty());
    }

    #[test]
    fn a_dotted_suffix_has_the_terms_of_its_path() {
        assert_eq!(suffix_term("dw.dbo.Orders.Total", 2), suffix_term("orders.TOTAL", 2));
        assert_eq!(suffix_term("dw.dbo.Orders.Total", 1), suffix_term("total", 1));
    }
}
