//! What plain statements do that later macro code depends on.

use lineal_model::{Str, fold};
use rustc_hash::FxHashMap;

use super::functions::constant;
use super::variables::Variables;
use super::{DOUBT, unknown};
use crate::sas::tokens::{Dataset, Token, after, commas, cut, inside, sign_at, word_at};

#[derive(Default)]
pub struct Effects {
    pub filerefs: FxHashMap<Str, Str>,
    /// The table that the current step makes. `&SYSLAST` names it only once the step has ended.
    making: Option<String>,
    /// Whether the current step reads data or branches, so that a `CALL SYMPUT` in it may not run.
    conditional: bool,
}

impl Effects {
    pub fn observe(&mut self, tokens: &[Token], variables: &mut Variables) {
        let keyword = fold(&tokens[0].text);
        let ended = self.making.take_if(|_| tokens[0].among("run quit data proc"));
        let made = match keyword.as_str() {
            "data" => Dataset::parse(&tokens[1..]).map(|(dataset, _)| dataset),
            "create" if word_at(tokens, 1, "table view") => Dataset::parse(&tokens[2..]).map(|(dataset, _)| dataset),
            "proc" | "output" => Dataset::option(tokens, "out base"),
            "filename" => {
                let path = tokens.iter().find(|token| token.is_text());
                self.filerefs.extend(tokens.get(1).zip(path).map(|(name, path)| (fold(&name.text), path.text.clone())));
                None
            }
            _ => None,
        };
        if let Some(made) = made.filter(|made| !made.name.eq_ignore_ascii_case("_null_")) {
            let name = made.or_in(Some("work")).to_string();
            self.making = Some(if name.contains('&') { "_last_".into() } else { name });
        }
        if let Some(name) = ended.or_else(|| self.making.take_if(|_| keyword == "create")) {
            variables.set("syslast", name, true);
        }
        self.conditional = keyword != "data" && (self.conditional || tokens[0].among("if do select set merge"));
        for (at, token) in tokens.iter().enumerate() {
            if token.among("symput symputx") {
                self.symput(inside(&tokens[at + 1..]), variables);
            } else if token.is("into") && sign_at(tokens, at + 1, ':') {
                let targets = cut(after(tokens, at), |token| token.is("from")).0;
                for pair in targets.windows(2).filter(|pair| pair[0].is_sign(':')) {
                    variables.set(&pair[1].text, unknown(&pair[1].text), true);
                }
            }
        }
    }

    fn symput(&self, given: &[Token], variables: &mut Variables) {
        let [name, value, ..] = commas(given)[..] else { return };
        let Some(name) = constant(name, 0) else { return };
        let doubt = |value: String| value.chars().chain(self.conditional.then_some(DOUBT)).collect();
        variables.set(name.trim(), constant(value, 0).map_or_else(|| unknown(name.trim()), doubt), true);
    }
}
