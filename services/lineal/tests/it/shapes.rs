//! Estates of every shape that the benchmark generates, as SQL and as events, against the generator's own answers.

use std::time::Duration;

use lineal_bench::{Client, Estate, Shape, Traversal};

use crate::support::Machine;

async fn check(client: &Client, estate: &Estate) {
    assert_eq!(client.edge_count().await.unwrap(), Some(estate.edge_count()), "{}", client.project);
    let (readers, last) = (estate.readers(), estate.tables.len() - 1);
    let origin = estate.tables_upstream(last).pop_first().unwrap();
    let (key, value) = (estate.fields_of(origin).next().unwrap(), estate.fields_of(last).last().unwrap());
    for (traversal, subject, right) in [
        (Traversal::Upstream, value, estate.upstream(value)),
        (Traversal::Values, key, readers.impact(key, false)),
        (Traversal::Impact, key, readers.impact(key, true)),
    ] {
        assert!(right.len() > 1);
        client.check_column(estate, traversal, subject, &right).await.unwrap();
    }
    client.check_table(estate, Traversal::Upstream, last, &estate.tables_upstream(last)).await.unwrap();
    client.check_table(estate, Traversal::Impact, origin, &readers.table_impact(origin)).await.unwrap();
    let wrong = client.check_column(estate, Traversal::Upstream, value, &[value].into()).await;
    assert!(wrong.is_err(), "the check passes a wrong answer");
}

#[tokio::test]
async fn every_shape_is_answered_rightly() {
    let machine = Machine::on_shared_neo4j();
    let served = machine.serve(&[]);
    let mut client = Client::new(&served.url, &served.token).unwrap();
    for shape in Shape::ALL {
        let (estate, folder) = (Estate::generate(shape, 600, 7), machine.path(&format!("{shape:?}")));
        estate.write_sql(&folder).unwrap();
        client.project = format!("{}-{shape:?}", machine.project());
        client.scan(&folder).await.unwrap();
        check(&client, &estate).await;
    }

    let estate = Estate::generate(Shape::Warehouse, 1_000, 8);
    client.project = machine.project().into();
    client.post_events(&estate.events().collect::<Vec<_>>(), 4).await.unwrap();
    for _ in 0..1_200 {
        if client.edge_count().await.unwrap() == Some(estate.edge_count()) {
            break;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    check(&client, &estate).await;
}
