//! Folds `LEFT`, `RIGHT`, `SUBSTRING` and `STUFF` of known strings, with which dynamic SQL trims a spare separator.

use std::ops::Range;

use lineal_model::fold;

use super::Binder;
use super::text::{Texts, gaps};
use crate::syntax::{Argument, Expr, ExprKind};

impl Binder<'_> {
    /// The texts that the function with this lower-case name gives, if it is one that cuts `texts`.
    pub(super) fn fold_cut(&self, name: &str, arguments: &[Argument], texts: &Texts) -> Option<Texts> {
        let is_cut = matches!(name, "left" | "right" | "substring" | "substr" | "stuff");
        let (whole, others) = arguments.split_first().filter(|_| is_cut && !texts.known().is_empty())?;
        Some(texts.map(|text| {
            let number = |position: usize| self.count(&others.get(position)?.value, &whole.value, text);
            let length = text.chars().count();
            let characters = match name {
                "left" => 0..number(0)?,
                "right" => length.saturating_sub(number(0)?)..length,
                _ if others.len() == 1 => number(0)?.checked_sub(1)?..length,
                _ => number(0)?.checked_sub(1)?..(number(0)? - 1).saturating_add(number(1)?),
            };
            let Range { start, end } = bytes(text, characters)?;
            match others.get(2).map(|new| &new.value.kind) {
                Some(ExprKind::Text(new)) => Some([&text[..start], new, &text[end..]].concat()),
                Some(_) => None,
                None => Some(text[start..end].into()),
            }
        }))
    }

    /// The value of a number, of `LEN(whole)` where `whole` is `text`, or of a difference of those.
    fn count(&self, expr: &Expr, whole: &Expr, text: &str) -> Option<usize> {
        let code = self.frame.code.text();
        match &expr.kind {
            ExprKind::Number(number) => number.parse().ok(),
            ExprKind::Call(call) if matches!(&call.arguments[..], [of] if of.value.kind == whole.kind) => {
                match &*fold(&call.name.last()?.text) {
                    "len" if self.dialect.transact => Some(text.trim_end_matches(' ').chars().count()),
                    "len" | "length" | "char_length" => Some(text.chars().count()),
                    _ => None,
                }
            }
            ExprKind::Operation(operands) => match &operands[..] {
                [one, other] if code.get(one.span.end as usize..other.span.start as usize)?.trim() == "-" => {
                    self.count(one, whole, text)?.checked_sub(self.count(other, whole, text)?)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// The bytes of these characters. `None` if either end is inside a gap, whose real length nobody knows.
fn bytes(text: &str, characters: Range<usize>) -> Option<Range<usize>> {
    let byte = |count: usize| {
        let at = text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
        gaps(text).all(|(gap, _)| at <= gap.start || gap.end <= at).then_some(at)
    };
    Some(byte(characters.start)?..byte(characters.end)?)
}
