//! ODBC, through unixODBC and its SQLite driver.

use lineal_discovery::databases::Database;
use lineal_discovery::{Sampling, Settings};

use super::sqlite::{SHOP, create};
use super::{Crawled, LONG, PASSWORD, assert_samples, connection, range, refusal};

async fn open(folder: &tempfile::TempDir, more: &str) -> Database {
    let path = create(folder.path(), SHOP).path.unwrap();
    let string = format!("Driver=SQLite3;Database={}", path.display());
    Database::open(&connection(&format!("engine = 'odbc'\nconnection_string = '{string}'\ndatabase = 'shop'\n{more}")))
        .await
        .unwrap()
}

#[tokio::test]
async fn a_known_database_is_read_as_if_directly() {
    let folder = tempfile::tempdir().unwrap();
    let mut database = open(&folder, "").await;
    let shop = Crawled::of(&mut database, &[]).await;
    shop.assert_clean();
    assert_eq!(shop.sources("audit.amount"), ["shop.orders.net"]);
    assert_samples(&mut database, shop.table("numbers")).await;
}

#[tokio::test]
async fn any_other_is_read_through_the_catalog_functions() {
    let folder = tempfile::tempdir().unwrap();
    let mut database = open(&folder, "dialect = 'teradata'").await;
    let shop = Crawled::of(&mut database, &[]).await;
    assert_eq!(shop.element("shop.orders.id").detail("key"), Some("primary"));
    assert_eq!(shop.element("orders.customer").detail("references"), Some("customers.id"));
    assert!(!shop.element("sales.who").external && shop.crawl.warnings[0].ends_with("shop.sales."));

    let settings =
        Settings { sampling: Sampling { above_rows: 100, percent: 0, ..Sampling::default() }, ..Settings::default() };
    let first = database.profile(shop.table("numbers"), &settings, LONG).await.unwrap();
    assert_eq!((first.rows, first.sample.unwrap().rows, &*range(&first, "n")), (10_000, 100, "1..100"));
    assert!(first.warnings[0].contains("first rows"));
}

#[tokio::test]
async fn a_missing_driver_is_named() {
    let message =
        refusal(&connection(&format!("engine = 'odbc'\nconnection_string = 'Driver=Nothing;PWD={PASSWORD}'"))).await;
    assert!(message.contains("Nothing"), "{message}");
}
