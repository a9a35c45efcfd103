//! Damaged input gives diagnostics, and never a panic or a hang. `Estate` fails on an internal fault.

use serde_json::json;

use super::{DDL, estate, sales, stored, table};
use crate::estate::Estate;

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<&str> = text.split_inclusive(|one: char| !one.is_alphanumeric()).collect();
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        match random.u8(..4) {
            0 => _ = pieces.remove(at),
            1 => pieces.swap(at, other),
            2 => pieces.insert(at, pieces[other]),
            _ => {
                pieces[at] =
                    random.choice(["é", "\"", "'", "[", "}", "#(", "/*", "null", "{}", "\n", "```", "@", "."]).unwrap()
            }
        }
    }
    pieces.concat()
}

#[test]
fn damaged_queries_and_formulas() {
    let query = format!(
        r##"let O = {}, f = (t as table, n) => if n > 0 then @f(Table.Combine({{t, t}}), n - 1) else try t otherwise null,
        J = Table.ExpandTableColumn(Table.NestedJoin(f(O, 3), "Id", #table(type table [Id = text], {{{{1}}}}), "Id", "N"), "N", {{"Id"}}, {{"K#(lf)"}}),
        G = Table.Group(Table.RenameColumns(J, List.Zip({{{{"Day"}}, {{"D"}}}})), "D", {{"Qty", each List.Sum([Qty])}})
        in Table.Pivot(Table.TransformColumns(G, {{"D", Text.From}}), {{"a"}}, "D", "Qty")"##,
        stored("Orders")
    );
    let formula = r#"VAR t = TOPN(1, UNION(SUMMARIZE(Orders, Orders[Day].[Year], "a", RANK(ORDERBY([Qty]))), {(1, 2)}), [a], DESC)
        RETURN SWITCH(TRUE(), NOT ISEMPTY(t), SUMX(t, [a]), LOOKUPVALUE('Customers'[Id], [Last], "x"))"#;
    let mut random = fastrand::Rng::with_seed(5);
    let mut model = sales(&[]);
    model["tables"][0]["measures"] =
        (0..400).map(|at| json!({ "name": format!("m{at}"), "expression": mutate(formula, &mut random) })).collect();
    let tables = (0..400).map(|at| table(&format!("t{at}"), &["a"], &mutate(&query, &mut random)));
    model["tables"].as_array_mut().unwrap().extend(tables);
    let estate = estate(&model);
    assert!(["m-syntax", "dax-syntax"].iter().all(|code| estate.codes().contains(code)));
}

#[test]
fn damaged_files() {
    let mut random = fastrand::Rng::with_seed(6);
    let (layout, mut files) = (super::visuals::legacy().to_string(), vec![("dw.sql".to_owned(), DDL.to_owned())]);
    for at in 0..100 {
        files.push((format!("{at}.SemanticModel/t.tmdl"), mutate(super::storage::TMDL, &mut random)));
        files.push((format!("{at}.Report/report.json"), mutate(&layout, &mut random)));
    }
    let estate = Estate::new(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    assert!(estate.codes().contains(&"malformed-json"));
}

#[test]
fn deep_nesting_is_refused() {
    let mut model = sales(&[("X", &"f(".repeat(2_000))]);
    model["tables"].as_array_mut().unwrap().push(table("T", &[], &"let a = (".repeat(2_000)));
    assert_eq!(estate(&model).codes(), ["dax-syntax", "m-syntax"]);
}
