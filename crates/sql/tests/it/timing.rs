//! The log of the time that each statement takes.

use std::collections::BTreeMap;
use std::sync::Mutex;

use lineal_model::Platform;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::support::bind;

/// The fields of each event that names the table `timed`. Other tests log to the same subscriber.
static LOGGED: Mutex<Vec<BTreeMap<&str, String>>> = Mutex::new(Vec::new());

struct Listener;

impl Subscriber for Listener {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == "lineal::statement"
    }

    fn event(&self, event: &Event) {
        let mut fields = BTreeMap::new();
        event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            fields.insert(field.name(), format!("{value:?}").trim_matches('"').to_string());
        });
        if fields["statement"].contains(" timed ") {
            LOGGED.lock().unwrap().push(fields);
        }
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn each_statement_is_logged_with_its_place_and_first_line() {
    tracing::subscriber::set_global_default(Listener).unwrap();
    bind(Platform::TSql, "INSERT timed (a)\nSELECT b FROM s\nDELETE timed WHERE a = 1");
    let logged = LOGGED.lock().unwrap().clone();
    let described: Vec<_> = logged.iter().map(|one| ["file", "offset", "statement"].map(|name| &*one[name])).collect();
    assert_eq!(described, [["0.sql", "0", "INSERT timed (a)"], ["0.sql", "33", "DELETE timed WHERE a = 1"]]);
    assert!(logged.iter().all(|one| one["microseconds"].parse::<u64>().is_ok()));
}
