//! Decides the dialect of scripts that nobody stated one for.

use std::collections::BTreeMap;

use lineal_model::{Document, Platform};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Cache;

/// How strongly some text suggests each dialect.
#[derive(Default)]
struct Weights(BTreeMap<Platform, u32>);

impl Weights {
    fn of(&self, platform: Platform) -> u32 {
        self.0.get(&platform).copied().unwrap_or(0)
    }
}

/// The folders that hold a document, innermost first, each with its scan.
fn folders(document: &Document) -> impl Iterator<Item = (&str, &str)> {
    let paths = document.path.rmatch_indices('/').map(|(at, _)| &document.path[..at]);
    paths.chain([""]).map(|folder| (document.scan.as_str(), folder))
}

/// The dialect of each script. Most scripts would be valid in several, so each takes that of the nearest folder
/// with any sign of one, unless its own signs of another are more than twice as strong. With no sign, it is T-SQL.
pub fn guess(scripts: &[&Document], cache: &Cache) -> Vec<Platform> {
    let weigh =
        |script: &&Document| cache.get(script, (), || Weights(lineal_sql::detect(&script.text).into_iter().collect()));
    let weights: Vec<_> = scripts.par_iter().map(weigh).collect();
    let mut by_folder: FxHashMap<(&str, &str), Weights> = FxHashMap::default();
    for (script, own) in scripts.iter().zip(&weights) {
        for (folder, (&platform, weight)) in
            folders(script).flat_map(|folder| own.0.iter().map(move |one| (folder, one)))
        {
            *by_folder.entry(folder).or_default().0.entry(platform).or_default() += weight;
        }
    }
    let strongest =
        |weights: &Weights| weights.0.iter().rev().max_by_key(|&(_, weight)| weight).map(|(&platform, _)| platform);
    let decide = |script: &Document, own: &Weights| {
        let around = folders(script).find_map(|folder| strongest(by_folder.get(&folder)?)).unwrap_or_default();
        strongest(own).filter(|&platform| own.of(platform) > 2 * own.of(around)).unwrap_or(around)
    };
    scripts.iter().zip(&weights).map(|(script, own)| decide(script, own)).collect()
}
