use lineal_review::{Change, Version, compare};

use crate::{estate, files};

fn between(old: &[(String, String)], new: &[(String, String)]) -> Vec<Change> {
    let (old, new) = (estate(old), estate(new));
    compare(&Version::new(&old.0, &old.1), &Version::new(&new.0, &new.1))
}

fn after(edits: &[(&str, &str)]) -> Vec<Change> {
    let mut new = files();
    for (from, to) in edits {
        let (_, text) = new.iter_mut().find(|(_, text)| text.contains(from)).expect(from);
        *text = text.replacen(from, to, 1);
    }
    between(&files(), &new)
}

fn lines(changes: &[Change]) -> Vec<String> {
    changes
        .iter()
        .map(|change| format!("{} {} {}", change.grade.name(), change.action.name(), change.element.path))
        .collect()
}

fn affected(change: &Change) -> Vec<&str> {
    change.affected.iter().map(|affected| affected.element.path.as_str()).collect()
}

#[test]
fn dropping_a_used_column_breaks_and_names_what_follows() {
    let changes = after(&[("tax money, ", "")]);
    assert_eq!(lines(&changes), ["breaks removed DW.dbo.src.tax"]);
    assert_eq!((changes[0].broken[0].path.as_str(), changes[0].broken[0].line), ("DW.dbo.fill", Some(2)));
    assert_eq!(
        affected(&changes[0]),
        ["DW.dbo.fill", "DW.dbo.nightly", "DW.dbo.everything", "DW.dbo.totals", "reports.Sales"]
    );
    assert_eq!(changes[0].affected[4].through[..3], ["DW.dbo.src.tax", "DW.dbo.stg.gross", "DW.dbo.everything.gross"]);
}

#[test]
fn a_filter_column_a_star_a_rename_and_a_table_break_too() {
    assert_eq!(lines(&after(&[("live bit, ", "")])), ["breaks removed DW.dbo.src.live"]);
    assert_eq!(lines(&after(&[("tax money", "vat money")])), ["breaks renamed DW.dbo.src.tax"]);
    assert_eq!(lines(&after(&[(" AS total", " AS amount")])), ["breaks renamed DW.dbo.totals.total"]);
    let through_star = after(&[(", gross money)", ")"), (", gross) SELECT id, name, gross", ") SELECT id, name")]);
    assert_eq!(lines(&through_star), ["breaks removed DW.dbo.stg.gross"]);
    assert_eq!(through_star[0].broken[0].path, "DW.dbo.totals.total");
    assert_eq!(lines(&after(&[("CREATE TABLE src", "CREATE TABLE other")]))[0], "breaks removed DW.dbo.src");
    assert_eq!(lines(&after(&[("SUM(gross)", "SUM(gros)")]))[0], "breaks changed DW.dbo.totals.total");
}

#[test]
fn narrowing_truncates_and_widening_the_target_is_safe() {
    let narrowed = after(&[("stg (id int, name varchar(50)", "stg (id int, name varchar(20)")]);
    assert_eq!(lines(&narrowed), ["breaks changed DW.dbo.stg.name"]);
    assert_eq!(
        narrowed[0].notes[1],
        "Truncation: DW.dbo.src.name (varchar(50)) does not fit in DW.dbo.stg.name (varchar(20))."
    );
    assert_eq!(
        lines(&after(&[("name varchar(50), net", "name varchar(80), net")])),
        ["breaks changed DW.dbo.src.name"]
    );
    assert_eq!(
        lines(&after(&[("stg (id int, name varchar(50)", "stg (id int, name varchar(80)")])),
        ["safe changed DW.dbo.stg.name"]
    );
}

#[test]
fn expressions_filters_and_constants_change_values() {
    let expression = after(&[("net + tax", "net - tax")]);
    assert_eq!(lines(&expression), ["changes-values changed DW.dbo.stg.gross"]);
    assert_eq!(expression[0].notes, ["Was: net + tax", "Now: net - tax"]);
    assert!(affected(&expression[0]).contains(&"reports.Sales"));
    for edit in [
        ("live = 1", "live = 0"),
        ("net * 2", "net * 3"),
        ("SELECT id, name, gross FROM", "SELECT DISTINCT id, name, gross FROM"),
    ] {
        assert_eq!(lines(&after(&[edit])), ["changes-values changed DW.dbo.stg"], "{edit:?}");
    }
    assert_eq!(lines(&after(&[("=Sum(", "=Avg(")])), ["changes-values changed reports.Sales.Box"]);
}

#[test]
fn adding_a_column_and_dropping_an_unused_one_are_safe() {
    assert_eq!(lines(&after(&[(", spare int", "")])), ["safe removed DW.dbo.src.spare"]);
    assert_eq!(lines(&after(&[(" AS total", " AS total, MAX(id) AS last")])), ["safe added DW.dbo.totals.last"]);
}

#[test]
fn reformatting_comments_and_moving_are_no_change() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let mut new = files();
        for (path, text) in &mut new {
            if path.ends_with(".sql") {
                let gaps = [" ", "\n  ", " /* why */ ", " -- so\n", "\t"];
                let word = |word: &str| {
                    [word.to_uppercase(), word.to_owned()][random.usize(..2)].replace("stg", "[stg]")
                        + gaps[random.usize(..5)]
                };
                *text = text
                    .replace("\nGO\n", " @@ ")
                    .split_whitespace()
                    .map(word)
                    .collect::<String>()
                    .replace("@@", "\nGO\n");
            } else {
                *text = text.replace("><", ">\n  <");
            }
            *path = format!("moved/{path}");
        }
        assert_eq!(lines(&between(&files(), &new)), [""; 0], "{new:#?}");
    }
}
