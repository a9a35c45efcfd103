//! Real PostgreSQL and MariaDB, read with the least grants that the manual lists.

use std::time::Duration;

use lineal_discovery::databases::{Connection, Database, Error, Tls};
use lineal_discovery::{DataType, Settings};
use lineal_model::Kind;

use super::servers::{MARIADB, POSTGRES, Server};
use super::{Crawled, LONG, PASSWORD, assert_samples, column, range, refusal};

const POSTGRES_SHOP: &str = r#"
CREATE SCHEMA mart;
CREATE DOMAIN price AS numeric(10, 2);
CREATE TYPE pair AS (a int, b text);
CREATE TABLE customers (id serial PRIMARY KEY, "Nick""; --" text, tags text[]);
CREATE TABLE orders (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, customer int REFERENCES customers, net price, fee money,
    gross numeric GENERATED ALWAYS AS (net * 1.2) STORED, placed timestamptz, paid boolean, scan bytea);
COMMENT ON TABLE orders IS 'One row an order';
COMMENT ON COLUMN orders.net IS 'Before tax';
CREATE TABLE mart."Sums; /é" (customer int, total numeric);
CREATE TABLE numbers (n int) PARTITION BY RANGE (n);
CREATE TABLE numbers_low PARTITION OF numbers FOR VALUES FROM (0) TO (5000);
CREATE TABLE numbers_rest PARTITION OF numbers DEFAULT;
CREATE TABLE audit (amount numeric);
CREATE VIEW mart.sales AS SELECT c."Nick""; --" AS who, o.* FROM orders o JOIN customers c ON c.id = o.customer;
CREATE MATERIALIZED VIEW mart.best AS SELECT max(gross) AS top FROM mart.sales;
CREATE FUNCTION mart.half(x int) RETURNS int LANGUAGE sql RETURN x / 2;
CREATE FUNCTION mart.half(x numeric) RETURNS numeric LANGUAGE sql AS 'SELECT x / 2';
CREATE PROCEDURE mart.load() LANGUAGE plpgsql AS $$
DECLARE link text := 'host=crm user=etl password=Xy7-planted';
BEGIN
    INSERT INTO mart."Sums; /é" SELECT customer, sum(net) FROM orders GROUP BY customer;
END $$;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit VALUES (NEW.net); RETURN NEW; END $$;
CREATE TRIGGER noted AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION note();
CREATE RULE kept AS ON DELETE TO orders DO ALSO INSERT INTO audit VALUES (OLD.gross);
INSERT INTO customers VALUES (1, '007', '{a}');
INSERT INTO orders (customer, net, fee, placed, paid, scan) VALUES
    (1, 10.5, 1000.25, '2024-03-01 23:30-02', true, '\x00ff'), (1, -2, 3, 'infinity', false, NULL),
    (1, 0.5, 4, '2024-03-04 10:00+00', true, NULL), (1, 1, 5, '2024-03-03 10:00+00', true, NULL),
    (1, 5, 6, '2024-03-03 11:00+00', true, NULL), (NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO numbers SELECT generate_series(1, 10000);
GRANT USAGE ON SCHEMA mart TO reader_shop;
GRANT SELECT ON orders, numbers, mart."Sums; /é" TO reader_shop;
GRANT SELECT ("Nick""; --") ON customers TO reader_shop;
"#;

#[tokio::test]
async fn postgres_is_crawled_and_profiled() {
    let mut database = Database::open(&POSTGRES.create("shop", POSTGRES_SHOP).await).await.unwrap();
    let script = "CREATE TABLE audit (amount numeric NOT NULL); CREATE VIEW big AS SELECT net::int FROM orders;";
    let shop = Crawled::of(&mut database, &[("schema.sql", script)]).await;
    shop.assert_clean();
    assert_eq!(shop.sources("shop.public.big.net"), ["shop.public.orders.net"]);
    assert_eq!(shop.sources("orders.gross"), ["shop.public.orders.net"]);
    assert_eq!(shop.sources("sales.who"), [r#"shop.public.customers.Nick"; --"#]);
    assert_eq!(shop.sources("best.top"), ["shop.mart.sales.gross"]);
    assert_eq!(shop.sources("Sums; /é.total"), ["shop.public.orders.net"]);
    assert_eq!(shop.sources("audit.amount"), ["shop.public.orders.gross", "shop.public.orders.net"]);
    assert_eq!(shop.element("mart.half").kind, Kind::Function);
    assert_eq!(shop.element("orders").detail("description"), Some("One row an order"));
    assert_eq!(shop.element("orders.net").detail("description"), Some("Before tax"));
    assert_eq!(shop.element("orders.id").detail("key"), Some("primary"));
    assert_eq!(shop.element("orders.customer").detail("references"), Some("public.customers.id"));
    assert_eq!(shop.element("sales.placed").data_type.as_deref(), Some("timestamp with time zone"));
    let names: Vec<_> = shop.crawl.tables.iter().map(|table| &table.name).collect();
    assert_eq!(names, ["shop.mart.Sums; /é", "shop.public.customers", "shop.public.numbers", "shop.public.orders"]);

    let settings = Settings::default();
    let orders = database.profile(shop.table("orders"), &settings, LONG).await.unwrap();
    assert_eq!((orders.rows, column(&orders, "net").nulls, column(&orders, "net").values.mean), (6, 1, Some(3.0)));
    assert_eq!(range(&orders, "fee"), "3..1000.25");
    assert_eq!(range(&orders, "placed"), "2024-03-02T01:30:00..2024-03-04T10:00:00");
    assert_eq!((column(&orders, "placed").invalid, column(&orders, "paid").data_type), (1, DataType::Boolean));
    assert!(orders.warnings.iter().any(|warning| warning.ends_with("not profiled: scan.")));
    let customers = database.profile(shop.table("customers"), &settings, LONG).await.unwrap();
    assert_eq!((customers.columns.len(), &*range(&customers, r#"Nick"; --"#)), (1, "007..007"));
    assert_eq!(database.profile(shop.table("é"), &settings, LONG).await.unwrap().rows, 0);
    assert_samples(&mut database, shop.table("numbers")).await;
}

const MARIADB_SHOP: &str = r#"
CREATE TABLE customers (id int AUTO_INCREMENT PRIMARY KEY, `Nick``; --` varchar(20), kind enum('a', 'it''s'));
CREATE TABLE orders (
    id int unsigned PRIMARY KEY, customer int, secret int INVISIBLE, net decimal(10, 2) COMMENT 'Before tax',
    gross decimal(12, 2) AS (net * 1.2) STORED, placed datetime(3), scan blob,
    FOREIGN KEY (customer) REFERENCES customers (id)) COMMENT 'One row an order';
CREATE TABLE `Sums; /é` (customer int, total decimal(12, 2), note text);
CREATE TABLE numbers (n int);
CREATE TABLE audit (amount decimal(10, 2)) WITH SYSTEM VERSIONING;
CREATE VIEW sales AS SELECT c.`Nick``; --` AS who, o.* FROM orders o JOIN customers c ON c.id = o.customer;
CREATE FUNCTION half(x int) RETURNS int DETERMINISTIC RETURN x / 2;
CREATE PROCEDURE `load`() COMMENT 'Nightly' BEGIN
    DECLARE crm_password varchar(20) DEFAULT 'Xy7-planted';
    INSERT INTO `Sums; /é` SELECT customer, sum(net), 'it''s' FROM orders GROUP BY customer;
END;
CREATE TRIGGER noted AFTER INSERT ON orders FOR EACH ROW BEGIN INSERT INTO audit VALUES (NEW.net); END;
INSERT INTO customers VALUES (1, '007', 'a');
INSERT INTO orders (id, customer, net, placed, scan) VALUES
    (1, 1, 10.5, '2024-03-01 23:30:00.250', x'00ff'), (2, 1, -2.5, '2024-03-04', NULL), (3, NULL, NULL, NULL, NULL);
INSERT INTO numbers SELECT seq FROM seq_1_to_10000;
GRANT SELECT, SHOW VIEW, TRIGGER ON shop.* TO reader_shop;
"#;

#[tokio::test]
async fn mariadb_is_crawled_and_profiled() {
    let connection = MARIADB.create("shop", MARIADB_SHOP).await;
    MARIADB.run("shop", "GRANT EXECUTE ON shop.* TO reader_shop").await;
    let blind = Crawled::of(&mut Database::open(&connection).await.unwrap(), &[]).await;
    assert!(blind.crawl.warnings[0].ends_with("is missing: shop.half, shop.load."), "{:?}", blind.crawl.warnings);

    MARIADB.run("shop", "REVOKE EXECUTE ON shop.* FROM reader_shop; GRANT SELECT ON mysql.proc TO reader_shop").await;
    let mut database = Database::open(&Connection { database: None, ..connection }).await.unwrap();
    let shop = Crawled::of(&mut database, &[]).await;
    shop.assert_clean();
    assert_eq!(shop.sources("orders.gross"), ["shop.orders.net"]);
    assert_eq!(shop.sources("sales.who"), ["shop.customers.Nick`; --"]);
    assert_eq!(shop.sources("Sums; /é.total"), ["shop.orders.net"]);
    assert_eq!(shop.sources("audit.amount"), ["shop.orders.net"]);
    assert_eq!(shop.element("shop.load").detail("description"), Some("Nightly"));
    assert_eq!(shop.element("orders.net").detail("description"), Some("Before tax"));
    assert_eq!(shop.element("orders.net").data_type.as_deref(), Some("decimal(10,2)"));
    assert_eq!(shop.element("orders.id").detail("key"), Some("primary"));
    assert_eq!(shop.element("orders.customer").detail("references"), Some("shop.customers.id"));

    let settings = Settings::default();
    let orders = database.profile(shop.table("orders"), &settings, LONG).await.unwrap();
    assert_eq!((orders.rows, column(&orders, "net").nulls, column(&orders, "net").values.mean), (3, 1, Some(4.0)));
    assert_eq!(range(&orders, "placed"), "2024-03-01T23:30:00.25..2024-03-04");
    let customers = database.profile(shop.table("customers"), &settings, LONG).await.unwrap();
    assert_eq!(range(&customers, "Nick`; --"), "007..007");
    assert_eq!(database.profile(shop.table("é"), &settings, LONG).await.unwrap().rows, 0);
    assert_samples(&mut database, shop.table("numbers")).await;
}

fn servers() -> [&'static Server; 2] {
    [&POSTGRES, &MARIADB]
}

#[tokio::test]
async fn only_a_trusted_certificate_for_the_right_name_is_accepted() {
    for server in servers() {
        let good = server.create("tls", "CREATE TABLE t (a int); GRANT SELECT ON t TO reader_tls").await;
        Database::open(&good).await.unwrap();
        let trusting = |name| Connection { ca_file: Some(server.folder.join(name)), ..good.clone() };
        Database::open(&trusting("ca.cer")).await.unwrap();
        assert!(refusal(&trusting("server.key")).await.contains("holds no certificate"));
        for wrong in [
            trusting("other-ca.pem"),
            Connection { ca_file: None, ..good.clone() },
            Connection { host: Some("127.0.0.1".into()), ..good.clone() },
        ] {
            let message = refusal(&wrong).await;
            assert!(message.contains("invalid peer certificate") && message.contains("`ca_file`"), "{message}");
        }
        for tls in [Tls::Encrypt, Tls::Off] {
            Database::open(&Connection { tls, ca_file: None, ..good.clone() }).await.unwrap();
        }
        let wrong = Connection { password: Some((&*format!("{PASSWORD}!")).into()), password_file: None, ..good };
        assert!(refusal(&wrong).await.contains("reader_tls"));
    }
}

#[tokio::test]
async fn a_fingerprint_changes_with_its_own_table_only() {
    async fn fingerprints(database: &mut Database, wanted: impl Fn(&[Option<String>]) -> bool) -> Vec<Option<String>> {
        // Each server publishes a change a moment after it.
        for _ in 0..600 {
            let tables = database.crawl("live", &Default::default()).await.unwrap().tables;
            let found: Vec<_> = tables.into_iter().map(|table| table.fingerprint).collect();
            if found.iter().all(Option::is_some) && wanted(&found) {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        panic!("the fingerprints are not as expected");
    }
    let setup = "CREATE TABLE a (n int); CREATE TABLE b (n int); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1);
        GRANT SELECT ON a TO reader_stamps; GRANT SELECT ON b TO reader_stamps;";
    for server in servers() {
        let mut database = Database::open(&server.create("stamps", setup).await).await.unwrap();
        let first = fingerprints(&mut database, |_| true).await;
        server.run("stamps", "UPDATE b SET n = 2").await;
        let before = fingerprints(&mut database, |now| now[1] != first[1]).await;
        server.run("stamps", "UPDATE b SET n = 3").await;
        assert_eq!(fingerprints(&mut database, |now| now[1] != before[1]).await[0], before[0]);
    }
}

#[tokio::test]
async fn a_profile_cannot_write_and_a_slow_one_costs_only_its_table() {
    let setup = "CREATE TABLE fine (n int); CREATE TABLE slow (n int); CREATE TABLE sly (n int);
        INSERT INTO slow VALUES (1); INSERT INTO sly VALUES (1);
        CREATE FUNCTION writes() RETURNS boolean LANGUAGE sql AS 'INSERT INTO public.fine VALUES (1) RETURNING true';
        ALTER TABLE slow ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON slow USING (pg_sleep(200) IS NOT NULL);
        ALTER TABLE sly ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON sly USING (writes());
        GRANT ALL ON fine, slow, sly TO reader_limits";
    let mut database = Database::open(&POSTGRES.create("limits", setup).await).await.unwrap();
    let (found, settings) = (Crawled::of(&mut database, &[]).await, Settings::default());
    let slow = database.profile(found.table("slow"), &settings, Duration::from_millis(200)).await;
    assert!(matches!(slow, Err(Error::Timeout(_))), "{slow:?}");
    let sly = database.profile(found.table("sly"), &settings, LONG).await.unwrap_err().to_string();
    assert!(sly.contains("read-only transaction"), "{sly}");
    assert_eq!(database.profile(found.table("fine"), &settings, LONG).await.unwrap().rows, 0);
}
