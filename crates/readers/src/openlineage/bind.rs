//! From the events of a run to elements and edges.

use std::collections::{BTreeMap, BTreeSet};

use lineal_model::{
    Declaration, EdgeType, Evidence, Fragment, Key, Kind, Place, Rank, RowColumn, Rowset, Source, Str, fold,
};
use lineal_sql::{Catalog, Definitions, Embedded, Table};

use super::event::{Dataset, Recorded};
use super::naming::{Address, Name};

fn datasets<'a>(events: &'a [&Recorded]) -> impl Iterator<Item = &'a Dataset> {
    events.iter().flat_map(|event| event.outputs.iter().chain(&event.inputs))
}

/// Declares each table that has a schema facet. A job may list only the fields that it reads, so all are pooled.
pub fn declare(jobs: &[Vec<&Recorded>], definitions: &mut Definitions) {
    let mut tables: BTreeMap<&Name, (Place, Vec<RowColumn>, BTreeSet<Str>)> = BTreeMap::new();
    for dataset in jobs.iter().flat_map(|events| datasets(events)).filter(|dataset| !dataset.fields.is_empty()) {
        for name in std::iter::once(&dataset.name).chain(&dataset.symlinks) {
            let (_, columns, seen) = tables.entry(name).or_insert_with(|| (dataset.place, Vec::new(), BTreeSet::new()));
            columns.extend(dataset.fields.iter().filter(|field| seen.insert(fold(&field.name))).cloned());
        }
    }
    for (name, (place, columns, _)) in tables {
        if let Address::Table(connection, name) = name.address() {
            definitions.add_table(
                Declaration { connection, name, kind: Kind::Table, rank: Rank::Catalog, place, fingerprint: 0 },
                columns,
            );
        }
    }
}

/// The tables and files that one job names, each looked up once.
struct Objects<'a> {
    catalog: &'a Catalog<'a>,
    known: BTreeMap<&'a Name, Table>,
}

impl<'a> Objects<'a> {
    fn get(&mut self, name: &'a Name, place: Place, out: &mut Fragment) -> &Table {
        self.known.entry(name).or_insert_with(|| match name.address() {
            Address::Table(connection, name) => self.catalog.table(&connection, &name, place, out),
            Address::File(path) => {
                Table { key: self.catalog.directory().file(&path, out).key, rows: Rowset::default() }
            }
        })
    }

    /// What an event says of a field is so, whether or not any schema lists it.
    fn column(&mut self, name: &'a Name, field: &str, place: Place, out: &mut Fragment) -> Key {
        let table = self.get(name, place, out);
        let listed = table.rows.position(field).and_then(|position| table.rows.columns[position].sources.first());
        listed.map_or_else(|| out.mention(table.key, Kind::Column, field).key, |source| source.key)
    }

    fn describe(&mut self, dataset: &'a Dataset, evidence: Evidence, out: &mut Fragment) {
        let key = self.get(&dataset.name, dataset.place, out).key;
        if let Some(draft) = out.element(key) {
            draft.detail("description", &dataset.description);
            if draft.kind == Kind::File && !dataset.fields.is_empty() {
                draft.at(dataset.place).defined = true;
                for (position, field) in dataset.fields.iter().enumerate() {
                    out.define(key, Kind::Column, &field.name)
                        .at(field.place)
                        .typed(field.data_type.clone())
                        .position(position);
                }
            }
        }
        for other in &dataset.symlinks {
            let twin = self.get(other, dataset.place, out).key;
            out.link(key, EdgeType::EquivalentTo, twin, evidence);
            let written = dataset.lineage.iter().flatten().filter_map(|input| input.target.as_ref());
            for field in dataset.fields.iter().map(|field| &field.name).chain(written) {
                let [own, twin] = [&dataset.name, other].map(|name| self.column(name, field, dataset.place, out));
                out.link(own, EdgeType::EquivalentTo, twin, evidence);
            }
        }
    }
}

/// `events` are those of one run, the latest first.
pub fn job<'a>(events: &'a [&Recorded], catalog: &'a Catalog<'a>, out: &mut Fragment) {
    let (namespace, name, is_job) = &events[0].subject;
    let job = is_job.then(|| {
        let platform = out.define(Key::ROOT, Kind::Platform, namespace).key;
        let draft = out.define(platform, Kind::Job, name).at(events[0].place);
        events.iter().rev().fold(draft, |draft, event| draft.detail("description", &event.description)).key
    });
    let evidence = Evidence { via: job, place: Some(events[0].place), inferred: false };
    if let Some(((namespace, name), job)) = events.iter().find_map(|event| event.parent.as_ref()).zip(job) {
        let platform = out.mention(Key::ROOT, Kind::Platform, namespace).key;
        let parent = out.mention(platform, Kind::Job, name).key;
        out.link(parent, EdgeType::Runs, job, Evidence { via: Some(parent), ..evidence });
    }

    let mut objects = Objects { catalog, known: BTreeMap::new() };
    datasets(events).for_each(|dataset| objects.describe(dataset, evidence.at(dataset.place), out));
    let inputs: BTreeSet<&Name> = events.iter().flat_map(|event| &event.inputs).map(|input| &input.name).collect();
    // Of each output, the latest statement that has column lineage.
    let mut outputs: BTreeMap<&Name, &Dataset> = BTreeMap::new();
    for output in events.iter().flat_map(|event| &event.outputs) {
        let kept = outputs.entry(&output.name).or_insert(output);
        *kept = if kept.lineage.is_some() { kept } else { output };
    }
    for output in outputs.values() {
        let target = objects.get(&output.name, output.place, out).key;
        for input in output.lineage.iter().flatten() {
            let (source, evidence) =
                (objects.column(&input.dataset, &input.field, input.place, out), evidence.at(input.place));
            match &input.target {
                Some(field) => {
                    let column = objects.column(&output.name, field, input.place, out);
                    out.derives(Source::new(source, input.role), column, evidence);
                }
                None => out.influences(source, input.role, target, evidence),
            }
        }
        // With several outputs, only column lineage says which inputs each has.
        let mut feeders: BTreeSet<&Name> = output.lineage.iter().flatten().map(|input| &input.dataset).collect();
        let is_guess = feeders.is_empty() && outputs.len() > 1 && inputs.len() > 1;
        if feeders.is_empty() || outputs.len() == 1 {
            feeders.extend(&inputs);
        }
        for feeder in feeders {
            let source = objects.get(feeder, output.place, out).key;
            out.feeds(source, target, evidence.at(output.place).guessed(is_guess));
        }
    }

    let unexplained = outputs.values().next().filter(|_| outputs.values().all(|output| output.lineage.is_none()));
    let sql = events.iter().find_map(|event| event.sql.clone());
    if let (Some(Address::Table(mut connection, name)), Some(sql), Some(job)) =
        (unexplained.map(|output| output.name.address()), sql, job)
    {
        connection.database = name.database.map(|name| name.text).or(connection.database);
        connection.schema = name.schema.map(|name| name.text);
        catalog.run(&Embedded::new(sql, connection, job), out);
    }
}
