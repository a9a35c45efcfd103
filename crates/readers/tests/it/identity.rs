//! Which names are one object.

use lineal_readers::{Cache, Options, compute, document};

use crate::estate::Estate;

const TABLE: &str = "CREATE TABLE dbo.Orders (Total money)\nGO\nCREATE TABLE dbo.Unused (a int)";

#[test]
fn definitions_join_the_one_database_that_uses_them() {
    let estate =
        Estate::new(&[("tables.sql", TABLE), ("v.sql", "USE Mart\nGO\nCREATE VIEW v AS SELECT * FROM DW.dbo.ORDERS")]);
    assert_eq!(estate.sources("v.Total"), ["DW.dbo.Orders.Total"]);
    assert_eq!(&*estate.element("Unused").id, "db:dw/dbo/unused");
    assert!(estate.codes().is_empty());
}

#[test]
fn a_definition_that_two_databases_use_joins_neither() {
    let view =
        "USE Mart\nGO\nCREATE VIEW v AS SELECT Total FROM DW.dbo.Orders UNION SELECT Total FROM DW_Dev.dbo.Orders";
    let files = [("tables.sql", TABLE), ("v.sql", view)];
    let estate = Estate::new(&files);
    assert!(estate.element("DW.dbo.Orders").external);
    assert_eq!(estate.codes(), ["ambiguous-database"]);
    assert!(estate.graph.diagnostics[0].help.contains(r#""DW_Dev" = "DW""#));

    let estate = Estate::mapped(&files, r#"databases = { "DW_Dev" = "DW" }"#);
    assert_eq!(estate.sources("v.Total"), ["DW.dbo.Orders.Total"]);
    assert!(!estate.element("Orders").external && estate.codes().is_empty());
}

#[test]
fn a_linked_server_is_not_the_local_database_of_the_same_name() {
    let load = "USE DW\nGO\nCREATE TABLE dbo.T (a int)\nGO\nINSERT dbo.T (a) SELECT a FROM Branch.DW.dbo.T";
    let estate = Estate::new(&[("a.sql", load)]);
    let ids: Vec<&str> = estate.all("T.a").into_iter().map(|index| &*estate.graph.element(index).id).collect();
    assert_eq!(ids, ["db:dw/dbo/t/a", "db:dw@branch/dbo/t/a"]);
}

#[test]
fn servers_that_no_document_names_together_are_one_unless_kept_apart() {
    let files = [
        ("a.sql", "CREATE VIEW a AS SELECT x FROM S1.DW.dbo.T"),
        ("b.sql", "CREATE VIEW b AS SELECT x FROM S2.DW.dbo.T"),
    ];
    assert!(Estate::new(&files).element("DW").inferred);
    assert_eq!(Estate::mapped(&files, "keep_apart = ['dw']").all("T.x").len(), 2);
}

#[test]
fn a_folder_can_be_given_its_database() {
    let files = [("crm/t.sql", TABLE), ("dw/t.sql", "CREATE TABLE dbo.Orders (Net money)")];
    assert_eq!(Estate::new(&files).codes(), ["duplicate-definition"]);
    let estate = Estate::mapped(&files, "folders = { crm = { database = 'Crm' }, 'dw/' = { database = 'DW' } }");
    assert!(estate.codes().is_empty());
    assert_eq!(
        (&*estate.element("Total").id, &*estate.element("Net").id),
        ("db:crm/dbo/orders/total", "db:dw/dbo/orders/net")
    );
}

#[test]
fn columns_that_nobody_listed_are_traced_through_stars() {
    let views =
        "CREATE VIEW a AS SELECT * FROM t\nGO\nCREATE VIEW b AS SELECT * FROM a\nGO\nCREATE VIEW c AS SELECT x FROM b";
    let estate = Estate::new(&[("a.sql", views)]);
    assert_eq!(estate.sources("b.x"), ["dbo.a.x"]);
    assert_eq!(estate.sources("a.x"), ["dbo.t.x"]);
    assert!(estate.element("t.x").external && !estate.element("a.x").external);
}

#[test]
fn delimiters_in_names_do_not_make_ids_meet() {
    let estate = Estate::new(&[(
        "a.sql",
        "CREATE TABLE [a/b].[c] (x int) CREATE TABLE [a].[b/c] (x int) CREATE TABLE [a%2Fb].[c] (x int)",
    )]);
    assert_eq!(estate.all("x").len(), 3);
    for (index, element) in estate.graph.elements.iter().enumerate() {
        assert_eq!(estate.graph.find(&element.id), Some(index as u32));
    }
}

#[test]
fn order_and_caching_change_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let cache = Cache::default();
    for _ in 0..60 {
        let mut name = || {
            format!(
                "{}{}",
                ["", "", "dbo.", "A.dbo.", "b.dbo."][random.usize(..5)],
                ["t", "T", "u", "v", "w"][random.usize(..5)]
            )
        };
        let scripts = (0..6).map(|number| match number % 3 {
            0 => format!("CREATE TABLE {} (x int, y{number} int)", name()),
            1 => format!("CREATE VIEW {} AS SELECT * FROM {}", name(), name()),
            _ => format!("INSERT {} (x) SELECT X FROM {}", name(), name()),
        });
        let mut documents: Vec<_> =
            scripts.enumerate().map(|(at, text)| document(["p", "q"][at % 2], &format!("{at}.sql"), &text)).collect();
        let afresh = Estate::of(documents.clone(), &Options::default()).graph;
        random.shuffle(&mut documents);
        assert_eq!(compute(&documents, &Options::default(), &cache), afresh, "{documents:#?}");
    }
}

#[test]
fn without_columns_objects_keep_their_edges() {
    let documents = vec![document("scan", "a.sql", "CREATE VIEW v AS SELECT a FROM t WHERE b = 1")];
    let estate = Estate::of(documents, &Options { keep_columns: false, ..Options::default() });
    assert!(estate.all("a").is_empty());
    assert_eq!(estate.direct(lineal_model::EdgeType::Feeds, "v"), ["dbo.t"]);
    assert_eq!(estate.graph.edges.len(), 1);
}

#[test]
fn a_stated_equivalence_follows_its_tables_through_a_mapping() {
    let files = [("dev.sql", "USE DW_Dev\nGO\nCREATE TABLE a (x int)"), ("crm/t.sql", "CREATE TABLE b (x int)")];
    let options = Options {
        mappings: toml::from_str("databases = { DW_Dev = 'DW' }\nfolders = { crm = { database = 'Crm' } }").unwrap(),
        equivalences: vec![("db:dw_dev/dbo/a".into(), "db:/dbo/b".into())],
        ..Options::default()
    };
    let estate = Estate::of(files.map(|(path, text)| document("scan", path, text)).into(), &options);
    assert_eq!(estate.direct(lineal_model::EdgeType::EquivalentTo, "Crm.dbo.b.x"), ["DW.dbo.a.x"]);
}
