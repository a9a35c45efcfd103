//! What stewards rule, and all that follows from it.

use std::collections::BTreeSet;

use lineal_model::EdgeType::{Derives, Feeds, Influences};
use lineal_model::Severity;
use lineal_readers::corrections::{Correction, Ends, Ruling, UNMATCHED, Warning, from_file, to_file};
use lineal_readers::{Options, document};

use crate::estate::Estate;

const TABLES: &str = "CREATE TABLE a (x int, y int, f int); CREATE TABLE b (x int); CREATE TABLE s (m int, n int);
CREATE TABLE t (m int);\nGO\n";
const NONE: [&str; 0] = [];

fn shop(code: &str) -> Estate {
    Estate::new(&[("shop.sql", &format!("{TABLES}{code}"))])
}

fn stated(ruling: Ruling) -> Correction {
    Correction { ruling, reason: "Checked with the owner".into(), by: "steward".into(), at: Default::default() }
}

impl Estate {
    fn rule(&self, verdict: fn(Ends) -> Ruling, from: &str, to: &str) -> Correction {
        stated(verdict(Ends { from: self.graph.anchor(self.one(from)), to: self.graph.anchor(self.one(to)) }))
    }

    fn corrected(&self, corrections: &[Correction]) -> Estate {
        Estate::of(self.documents.clone(), &Options { corrections: corrections.into(), ..Options::default() })
    }

    fn manual(&self) -> Vec<String> {
        let manual = self.graph.edges.iter().filter(|edge| edge.manual);
        manual
            .map(|edge| format!("{} {} {}", self.graph.path(edge.from), edge.kind.name(), self.graph.path(edge.to)))
            .collect()
    }
}

#[test]
fn tables_stop_feeding_each_other_with_their_last_column() {
    let read = shop("INSERT INTO s (m, n) SELECT x, y FROM a WHERE f = 1;");
    let all = [("a.x", "s.m"), ("a.y", "s.n"), ("a.f", "dbo.s")].map(|(from, to)| read.rule(Ruling::Reject, from, to));
    let some = read.corrected(&all[..2]);
    assert_eq!(some.sources("s.m"), NONE);
    assert_eq!(some.direct(Feeds, "dbo.s"), ["dbo.a"], "a filter still joins them");
    let none = read.corrected(&all);
    assert_eq!((none.direct(Influences, "dbo.s"), none.direct(Feeds, "dbo.s")), (vec![], vec![]));
    assert_eq!(none.codes(), NONE);
}

#[test]
fn other_code_with_unknown_columns_keeps_feeding() {
    let read = shop("INSERT INTO s (m) SELECT x FROM a;\nINSERT INTO s (n) SELECT COUNT(*) FROM a;");
    assert_eq!(read.corrected(&[read.rule(Ruling::Reject, "a.x", "s.m")]).direct(Feeds, "dbo.s"), ["dbo.a"]);
}

#[test]
fn a_rejection_through_a_temp_table_takes_no_other_path_with_it() {
    let read = shop(
        "CREATE PROCEDURE p AS SELECT a.x + b.x AS v INTO #w FROM a, b WHERE a.f = 1;
         INSERT INTO s (m) SELECT v FROM #w; INSERT INTO t (m) SELECT v FROM #w;",
    );
    let corrected = read.corrected(&[read.rule(Ruling::Reject, "a.x", "s.m")]);
    assert_eq!(corrected.sources("s.m"), ["dbo.b.x"]);
    assert_eq!(corrected.sources("t.m"), ["dbo.a.x", "dbo.b.x"]);

    let both = [read.rule(Ruling::Reject, "a.x", "s.m"), read.rule(Ruling::Reject, "a.f", "dbo.s")];
    let corrected = read.corrected(&both);
    assert_eq!(
        (corrected.direct(Feeds, "dbo.s"), corrected.direct(Influences, "dbo.s")),
        (vec!["dbo.b".into()], vec![])
    );
    assert_eq!(corrected.direct(Feeds, "dbo.t"), ["dbo.a", "dbo.b"]);
    assert_eq!(corrected.direct(Influences, "dbo.t"), ["dbo.a.f"]);
}

#[test]
fn rejecting_two_tables_takes_their_columns_and_leaves_what_is_added() {
    let read = shop("INSERT INTO s (m, n) SELECT a.x, a.y + b.x FROM a, b WHERE f = 1;");
    let mut rulings = vec![read.rule(Ruling::Reject, "dbo.a", "dbo.s"), read.rule(Ruling::Reject, "a.y", "s.n")];
    let corrected = read.corrected(&rulings);
    assert_eq!((corrected.sources("s.m"), corrected.sources("s.n")), (vec![], vec!["dbo.b.x".into()]));
    assert_eq!(
        (corrected.direct(Feeds, "dbo.s"), corrected.direct(Influences, "dbo.s")),
        (vec!["dbo.b".into()], vec![])
    );
    assert_eq!(corrected.codes(), NONE, "each of two rejections that overlap has matched");

    rulings.insert(0, read.rule(Ruling::Add, "a.x", "s.m"));
    assert_eq!(read.corrected(&rulings).manual(), ["dbo.a FEEDS dbo.s", "dbo.a.x DERIVES dbo.s.m"]);
}

#[test]
fn what_is_added_or_confirmed_is_manual() {
    let read = shop("INSERT INTO s (m) SELECT x FROM a;");
    let rulings = [
        read.rule(Ruling::Confirm, "a.x", "s.m"),
        read.rule(Ruling::Add, "a.y", "s.n"),
        read.rule(Ruling::Add, "b.x", "dbo.t"),
    ];
    let corrected = read.corrected(&rulings);
    let manual =
        ["dbo.a.x DERIVES dbo.s.m", "dbo.a.y DERIVES dbo.s.n", "dbo.b FEEDS dbo.t", "dbo.b.x INFLUENCES dbo.t"];
    assert_eq!(corrected.manual(), manual);
    assert_eq!(corrected.evidence("s.m"), read.evidence("s.m"));

    let options = Options { corrections: rulings.into(), keep_columns: false, ..Options::default() };
    assert_eq!(Estate::of(read.documents, &options).manual(), ["dbo.b FEEDS dbo.t"]);
}

#[test]
fn a_correction_follows_its_elements_and_says_when_it_cannot() {
    let load = "INSERT INTO s (m) SELECT x FROM a;";
    let rulings = [shop(load).rule(Ruling::Reject, "a.x", "s.m")];
    let named = Estate::new(&[("shop.sql", &format!("USE Dev;\nGO\n{TABLES}{load}"))]);
    let followed = named.corrected(&rulings);
    assert_eq!((followed.direct(Derives, "s.m"), followed.codes()), (vec![], vec![]));
    assert_eq!(followed.graph.corrections[0].to.as_deref(), Some("db:dev/dbo/s/m"));

    let corrections = vec![named.rule(Ruling::Reject, "a.x", "s.m")];
    let mappings = toml::from_str("databases = { Dev = 'Live' }").unwrap();
    let mapped = Estate::of(named.documents, &Options { corrections, mappings, ..Options::default() });
    assert_eq!((mapped.direct(Derives, "Live.dbo.s.m"), mapped.codes()), (vec![], vec![]));

    let renamed = Estate::new(&[("shop.sql", "CREATE TABLE s (m int);")]);
    for (estate, problem) in [(shop(""), "There is no such edge."), (renamed, "There is no dbo.a.x any more.")] {
        let [finding] = &estate.corrected(&rulings).graph.diagnostics[..] else { panic!("{problem}") };
        assert_eq!(finding.message, format!("The rejection of dbo.a.x → dbo.s.m has no effect. {problem}"));
    }
}

#[test]
fn a_correction_follows_a_scan_under_another_name() {
    let code = format!("{TABLES}SELECT x AS kept INTO #w FROM a; INSERT INTO s (m) SELECT kept FROM #w;");
    let [server, checkout] =
        ["shop", "estate"].map(|scan| Estate::of(vec![document(scan, "shop.sql", &code)], &Options::default()));
    let corrected = checkout.corrected(&[server.rule(Ruling::Reject, "a.x", "kept")]);
    assert_eq!((corrected.sources("s.m"), corrected.codes()), (vec![], vec![]));
}

#[test]
fn a_dismissed_warning_stays_so_while_its_line_says_the_same() {
    let (first, second) = ("INSERT INTO s (m) SELECT z FROM a;\n", "INSERT INTO s (n) SELECT z FROM a;\n");
    let read = shop(&format!("{first}{second}"));
    assert_eq!(read.codes(), ["unknown-column"; 2]);
    let rulings = [stated(Ruling::Dismiss(Warning::of(&read.graph.diagnostics[0], &read.documents[0].text)))];
    let left = |code: String| {
        let diagnostics = shop(&code).corrected(&rulings).graph.diagnostics;
        diagnostics.into_iter().map(|one| (one.code.to_string(), one.line, one.severity)).collect::<Vec<_>>()
    };
    assert_eq!(left(format!("-- moved\n{second}\n    {first}")), [("unknown-column".into(), 5, Severity::Warning)]);
    assert_eq!(left(String::new()), [(UNMATCHED.into(), 1, Severity::Info)]);
}

#[test]
fn a_file_among_the_scanned_ones_is_honoured_however_it_was_saved() {
    let code = format!("{TABLES}INSERT INTO s (m) SELECT x FROM a;");
    let rulings = vec![Estate::new(&[("shop.sql", &code)]).rule(Ruling::Reject, "a.x", "s.m")];
    let text = to_file(rulings.clone());
    assert_eq!(from_file(&text).unwrap(), rulings);
    let scan = |file: &[u8]| Estate::saved(&[("shop.sql", code.as_bytes()), ("lineal.corrections.json", file)]);
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.as_bytes(), &utf16] {
        assert_eq!((scan(file).sources("s.m"), scan(file).codes()), (vec![], vec![]));
    }
    for (bad, cause) in [
        (text[..text.len() / 2].to_owned(), "not a file of corrections"),
        (text.replace("\"version\": 1", "\"version\": 2"), "A newer lineal"),
        (text.replace("Checked with the owner", " "), "needs a reason"),
    ] {
        let read = scan(bad.as_bytes());
        assert_eq!(read.codes(), ["invalid-corrections"]);
        assert!(read.graph.diagnostics[0].message.contains(cause), "{:?}", read.graph.diagnostics);
    }
}

#[test]
fn rejections_take_exactly_their_own_pairs_from_any_procedure() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pair = || {
            format!(
                "c{0} + c{1} AS c0, c{2} + c{3} AS c1, c{0} AS c2",
                random.u8(..3),
                random.u8(..3),
                random.u8(..3),
                random.u8(..3)
            )
        };
        let code = format!(
            "CREATE TABLE a (c0 int, c1 int, c2 int); CREATE TABLE s (c0 int, c1 int, c2 int);\nGO\nCREATE PROCEDURE p AS
             SELECT {} INTO #u FROM a; SELECT {} INTO #v FROM #u; INSERT INTO s SELECT {} FROM #v;",
            pair(), pair(), pair()
        );
        let pairs = |estate: &Estate| -> BTreeSet<(String, String)> {
            let targets = (0..3).map(|column| format!("dbo.s.c{column}"));
            targets.flat_map(|to| estate.sources(&to).into_iter().map(move |from| (from, to.clone()))).collect()
        };
        let read = Estate::new(&[("shop.sql", &code)]);
        let (rejected, kept): (BTreeSet<_>, BTreeSet<_>) = pairs(&read).into_iter().partition(|_| random.bool());
        let corrected =
            read.corrected(&rejected.iter().map(|(from, to)| read.rule(Ruling::Reject, from, to)).collect::<Vec<_>>());
        assert_eq!((pairs(&corrected), corrected.codes()), (kept.clone(), vec![]), "{code}");
        assert_eq!(corrected.direct(Feeds, "dbo.s").is_empty(), kept.is_empty(), "{code}");
    }
}
