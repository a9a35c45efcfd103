//! SQLite files, and what is the same for every engine.

use std::path::Path;

use lineal_discovery::databases::{Connection, Database, Engine};
use lineal_discovery::{DataType, Settings};
use lineal_readers::Selection;

use super::{Crawled, LONG, assert_samples, column, range, refusal};

pub const SHOP: &str = r#"
CREATE TABLE customers (id INTEGER PRIMARY KEY AUTOINCREMENT, "Nick""; --" VARCHAR(20), loose);
CREATE TABLE orders (id INT PRIMARY KEY, customer INT REFERENCES customers (id), net REAL, gross AS (net * 1.2), placed DATETIME);
CREATE TABLE audit (amount REAL);
CREATE TABLE numbers (n INTEGER);
INSERT INTO numbers WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT 10000) SELECT n FROM up;
CREATE VIEW sales AS SELECT c."Nick""; --" AS who, o.* FROM orders o JOIN customers c ON c.id = o.customer;
CREATE TRIGGER noted AFTER INSERT ON orders BEGIN INSERT INTO audit VALUES (NEW.net); END;
INSERT INTO customers VALUES (1, '007', 1), (2, NULL, 'two');
INSERT INTO orders (id, customer, net, placed) VALUES (1, 1, 10.5, '2024-03-01 23:30:00'), (2, 1, -2.5, '2024-03-04');
"#;

pub fn create(folder: &Path, sql: &str) -> Connection {
    let path = folder.join("shop.db");
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    Connection { engine: Engine::Sqlite, path: Some(path), ..Connection::default() }
}

#[tokio::test]
async fn sqlite_is_crawled_and_profiled() {
    let folder = tempfile::tempdir().unwrap();
    let mut database = Database::open(&create(folder.path(), SHOP)).await.unwrap();
    let shop = Crawled::of(&mut database, &[]).await;
    shop.assert_clean();
    assert_eq!(shop.sources("orders.gross"), ["shop.orders.net"]);
    assert_eq!(shop.sources("sales.who"), [r#"shop.customers.Nick"; --"#]);
    assert_eq!(shop.sources("audit.amount"), ["shop.orders.net"]);
    assert_eq!(shop.element("orders.customer").detail("references"), Some("customers.id"));

    let orders = database.profile(shop.table("orders"), &Settings::default(), LONG).await.unwrap();
    assert_eq!(
        (range(&orders, "net"), range(&orders, "placed")),
        ("-2.5..10.5".into(), "2024-03-01T23:30:00..2024-03-04".into())
    );
    let customers = database.profile(shop.table("customers"), &Settings::default(), LONG).await.unwrap();
    assert_eq!(column(&customers, "loose").data_type, DataType::Text);
    assert_samples(&mut database, shop.table("numbers")).await;

    let again = Crawled::of(&mut database, &[]).await;
    assert_eq!(again.crawl.documents, shop.crawl.documents);
    assert_eq!(again.table("audit").fingerprint, shop.table("audit").fingerprint);
    create(folder.path(), "INSERT INTO audit SELECT n FROM numbers");
    assert_ne!(Crawled::of(&mut database, &[]).await.table("audit").fingerprint, shop.table("audit").fingerprint);
}

#[tokio::test]
async fn patterns_pick_objects_by_any_part_of_their_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut database = Database::open(&create(folder.path(), SHOP)).await.unwrap();
    for (include, exclude, wanted) in [
        ("ORDERS", "", "orders"),
        ("shop", "n* *.c*s", "audit orders sales"),
        ("shop.a* sales", "", "audit sales"),
        ("order", "", ""),
    ] {
        let list = |patterns: &str| patterns.split_whitespace().map(String::from).collect();
        let crawl =
            database.crawl("live", &Selection { include: list(include), exclude: list(exclude) }).await.unwrap();
        let names: Vec<_> = crawl.documents.iter().map(|one| one.file_name().split('.').next().unwrap()).collect();
        assert_eq!((&*names.join(" "), crawl.warnings.len()), (wanted, usize::from(wanted.is_empty())));
    }
}

#[tokio::test]
async fn any_name_is_quoted_and_comes_back_as_it_is() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(9));
    let pieces = ["\"", "'", "`", "]", "[", ";", "--", "/*", "/", "\\", "%", ".", " ", "é", "\n", "x", "?", "$(a)"];
    let mut name =
        |at: usize| format!("t{at}{}", (0..6).map(|_| random.choice(pieces).unwrap()).collect::<String>()) + "z";
    let names: Vec<String> = (0..40).map(&mut name).collect();
    let table = |name: &String| format!("CREATE TABLE \"{0}\" AS SELECT 7 AS \"{0}\";", name.replace('"', "\"\""));
    let mut database =
        Database::open(&create(folder.path(), &names.iter().map(table).collect::<String>())).await.unwrap();
    let found = Crawled::of(&mut database, &[]).await;
    found.assert_clean();
    for name in &names {
        let profile = database.profile(found.table(name), &Settings::default(), LONG).await.unwrap();
        assert_eq!(range(&profile, name), "7..7");
    }
}

#[tokio::test]
async fn a_broken_view_or_a_virtual_table_costs_nothing_else_and_another_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let sql = "CREATE TABLE t (a); CREATE VIEW v AS SELECT a FROM gone; CREATE VIRTUAL TABLE words USING fts5 (body)";
    let connection = create(folder.path(), sql);
    let found = Crawled::of(&mut Database::open(&connection).await.unwrap(), &[]).await;
    assert_eq!((found.crawl.documents.len(), found.crawl.tables.len()), (3, 1));
    assert_eq!(found.sources("v.a"), ["shop.gone.a"]);
    std::fs::write(connection.path.as_ref().unwrap(), "id,name\n".repeat(100)).unwrap();
    assert!(refusal(&connection).await.contains("not a database"));
}
