//! Takes a project from its stored documents and graph to the next ones.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lineal_model::{Document, DocumentId, Graph, Mappings, Str};
use lineal_readers::{Cache, Options};
use lineal_store::dictionary::Dictionary;
use lineal_store::write::{Changes, Commit, Computed, Lease, Listed, Manifest, Plan, ScanUpdate, Shrinkage};
use lineal_store::{Revision, Scan};
use xxhash_rust::xxh3::Xxh3Default;

use crate::agents::Analysed;
use crate::execute::Tracker;
use crate::privacy::protect;
use crate::review::{Reviewed, review};
use crate::{Definition, Error, ProjectOptions, Result, VERSION, Worker};

/// What a worker keeps of a project between runs. None of it is trusted without a check against the store.
#[derive(Default)]
pub(crate) struct Memory {
    manifest: Manifest,
    /// The revision that the manifest is of.
    revision: Option<Revision>,
    documents: HashMap<DocumentId, Document>,
    readings: Arc<Cache>,
    /// The last graph, under the fingerprint of its inputs. The next run's changes are found by comparing with it.
    graph: Option<(i64, Arc<Graph>)>,
}

impl Memory {
    /// The project's current documents.
    pub async fn manifest(&mut self, lease: &Lease) -> Result<&Manifest> {
        let project = lease.store().project(lease.project()).await?;
        let revision = Some(project.revision).filter(|_| !project.is_being_written());
        if revision.is_none() || revision != self.revision {
            self.manifest = lease.store().manifest(lease.project()).await?;
            self.revision = revision;
        }
        Ok(&self.manifest)
    }

    /// The documents of a manifest. Only those that are neither at hand nor remembered are fetched.
    pub async fn documents(&mut self, lease: &Lease, manifest: &Manifest) -> Result<Vec<Document>> {
        let (mut documents, mut missing) = (Vec::with_capacity(manifest.len()), Vec::new());
        for entry @ ((scan, path), listed) in manifest {
            match self.documents.get(&DocumentId::new(scan, path)).filter(|held| held.digest == listed.digest) {
                Some(held) => documents.push(held.clone()),
                None => missing.push(entry),
            }
        }
        documents.extend(lease.store().load_documents(lease.project(), &missing).await?);
        self.remember(&documents);
        Ok(documents)
    }

    fn remember(&mut self, documents: &[Document]) {
        self.documents.extend(documents.iter().map(|document| (document.id, document.clone())));
    }
}

/// Empties one scan, or all.
pub(crate) struct Removal {
    pub scan: Option<String>,
    pub with_definitions: bool,
}

impl Removal {
    fn covers(&self, scan: &str) -> bool {
        self.scan.as_ref().is_none_or(|own| own == scan)
    }
}

/// A change to a project's sources. The default changes none, and brings the graph up to date with them.
#[derive(Default)]
pub(crate) struct Change {
    pub run: Option<String>,
    pub scan: Option<ScanUpdate>,
    pub written: Vec<Document>,
    /// Stored documents that were read again, and need not be fetched.
    pub unchanged: Vec<Document>,
    pub removed: Vec<(Str, String)>,
    pub removal: Option<Removal>,
    /// The parcels of events that went into `written`.
    pub consumed: Vec<i64>,
    /// An agent's new profiles.
    pub analysed: Vec<Analysed>,
    pub mappings: Option<Mappings>,
    pub configured_mappings: Option<Mappings>,
    /// What is missing was not named for removal, so it may be missing by mistake.
    pub guarded: bool,
    pub force: bool,
    pub deletes_project: bool,
}

impl Change {
    pub fn removing(removal: Removal) -> Self {
        Self { removal: Some(removal), ..Self::default() }
    }
}

impl Worker {
    /// All that can fail for a reason in the sources happens before the commit, and so changes nothing.
    pub(crate) async fn update(
        &self,
        lease: &Lease,
        memory: &mut Memory,
        mut change: Change,
        tracker: &Tracker,
    ) -> Result<()> {
        let project = self.store().project(lease.project()).await?;
        let mut scans = self.store().scans(lease.project()).await?;
        let mut manifest = memory.manifest(lease).await?.clone();
        // Events come in a stream, and comparing each burst with the last would halve its speed.
        let earlier = Some(&manifest).filter(|_| change.guarded && change.run.is_some()).cloned().unwrap_or_default();
        let held = change.scan.as_ref().map_or(0, |scan| manifest.keys().filter(|(own, _)| *own == scan.name).count());
        let mut deleted_scans = Vec::new();
        if let Some(removal) = &change.removal {
            change.removed.extend(manifest.keys().filter(|(scan, _)| removal.covers(scan)).cloned());
            let deleted = scans.extract_if(.., |scan| removal.with_definitions && removal.covers(&scan.name));
            deleted_scans.extend(deleted.map(|scan| scan.name));
        }
        for name in &change.removed {
            manifest.remove(name);
        }
        manifest.extend(change.written.iter().map(|one| ((one.scan.clone(), one.path.clone()), Listed::from(one))));

        let mut stored_options = ProjectOptions::of(&project)?;
        stored_options.mappings = change.mappings.take().unwrap_or(stored_options.mappings);
        stored_options.configured_mappings =
            change.configured_mappings.take().unwrap_or(stored_options.configured_mappings);
        let stated = self.store().equivalences(lease.project()).await?.into_iter();
        let equivalences = stated.map(|stated| (stated.one, stated.other)).collect();
        let corrections = self.corrections(lease.project()).await?;
        let options =
            Options { equivalences, corrections, ..self.options(scans, change.scan.as_ref(), &stored_options)? };
        let inputs = fingerprint(&manifest, &options);

        let (mut plan, mut found) = (None, None);
        // Profiles bear on privacy classes, which are worked out with the graph.
        let touches_profiles = !change.analysed.is_empty() || change.removal.is_some();
        if change.force || touches_profiles || project.is_being_written() || project.inputs != Some(inputs) {
            tracker.report("Analysing", 0, 0);
            memory.remember(&change.unchanged);
            let known =
                memory.graph.take().filter(|(of, _)| *of == fingerprint(&earlier, &options)).map(|(_, graph)| graph);
            let earlier = memory.documents(lease, &earlier).await?;
            memory.remember(&change.written);
            let (documents, readings) = (memory.documents(lease, &manifest).await?, memory.readings.clone());
            memory.documents = documents.iter().map(|document| (document.id, document.clone())).collect();
            let Reviewed { graph, changes, usage } =
                tokio::task::spawn_blocking(move || review(&earlier, known, &documents, &options, &readings)).await?;
            let graph = Arc::new(graph);
            memory.graph = Some((inputs, graph.clone()));
            let planned = lease.plan(graph).await?;
            guard(&change, held, &planned)?;
            (plan, found) = (Some(planned), Some((changes, usage)));
        }

        if let Some(run) = &change.run
            && self.is_cancelled(run).await?
        {
            return Err(Error::Cancelled);
        }
        tracker.commit();
        tracker.report("Storing", 0, 0);
        let personal_data = match memory.graph.as_ref().filter(|_| plan.is_some()) {
            Some((_, graph)) => protect(lease, graph.clone(), &stored_options.all_mappings(), &mut change).await?,
            None => Vec::new(),
        };
        let commit = Commit {
            run: change.run.as_deref(),
            written: &change.written,
            removed: &change.removed,
            scan: change.scan.as_ref(),
            deleted_scans: &deleted_scans,
            consumed: &change.consumed,
            options: Some(&serde_json::to_string(&stored_options)?),
            changes_graph: plan.is_some(),
        };
        let (changes, usage) = found.unzip();
        if let Some((run, changes)) = change.run.as_ref().zip(changes).filter(|(_, changes)| !changes.is_empty()) {
            lease.record_changes(run, changes).await?;
        }
        lease.commit(commit).await?;
        if let Some(usage) = &usage {
            lease.record_usage(usage).await?;
        }
        if let Some(plan) = &plan {
            lease.apply(plan, &|done, total| tracker.report("Writing", done, total)).await?;
            lease.record_standings(&plan.graph().corrections).await?;
            let dictionary = Dictionary::new(self.store().clone(), lease.project());
            dictionary.follow(plan.graph(), &stored_options.all_mappings()).await?;
            lease.record_personal_data(&personal_data).await?;
        }
        if change.deletes_project {
            *memory = Memory::default();
            return Ok(lease.delete_project().await?);
        }
        let changes = Changes {
            documents_written: change.written.len(),
            documents_removed: change.removed.len(),
            ..plan.as_ref().map(|plan| plan.changes.clone()).unwrap_or_default()
        };
        let computed = plan.as_ref().map(|plan| Computed { graph: plan.graph(), version: VERSION, inputs });
        lease.finish(computed, &changes).await?;
        let revision = self.store().project(lease.project()).await?.revision;
        (memory.manifest, memory.revision) = (manifest, Some(revision));
        Ok(())
    }

    fn options(&self, scans: Vec<Scan>, update: Option<&ScanUpdate>, stored: &ProjectOptions) -> Result<Options> {
        let mut definitions: BTreeMap<String, String> =
            scans.into_iter().map(|scan| (scan.name, scan.definition)).collect();
        definitions.extend(update.map(|scan| (scan.name.clone(), scan.definition.clone())));
        let mut dialects = BTreeMap::new();
        for (name, definition) in definitions {
            dialects.extend(serde_json::from_str::<Definition>(&definition)?.dialect.map(|dialect| (name, dialect)));
        }
        Ok(Options {
            dialects,
            mappings: stored.all_mappings(),
            keep_columns: self.0.settings.keep_columns,
            ..Options::default()
        })
    }
}

/// A hash of all that a graph is computed from.
fn fingerprint(manifest: &Manifest, options: &Options) -> i64 {
    let mut hasher = Xxh3Default::new();
    hasher.update(format!("{VERSION} {options:?}").as_bytes());
    for ((scan, path), listed) in manifest {
        for part in [scan.as_bytes(), b"\0", path.as_bytes(), b"\0", &listed.digest.to_le_bytes()] {
            hasher.update(part);
        }
    }
    hasher.digest() as i64
}

/// Refuses a run that found nothing, or that would remove most of a scan which has `held` documents.
///
/// Moving files removes documents and no object, and renaming a database replaces objects and no document.
/// Neither is refused.
fn guard(change: &Change, held: usize, plan: &Plan) -> Result<()> {
    let Some(scan) = change.scan.as_ref().filter(|_| change.guarded && !change.force && held > 0) else {
        return Ok(());
    };
    let removed = change.removed.len();
    if removed == held && change.written.is_empty() {
        return Err(Error::Refused(format!(
            "The run found nothing, where the scan {:?} has {held} documents.",
            scan.name
        )));
    }
    let Shrinkage { before, after, lost } = plan.shrinkage(&scan.name);
    // A scan that defines no object, such as one of mapping sheets, can only be measured in documents.
    if before == 0 && 2 * (held - removed + change.written.len()) < held {
        let name = &scan.name;
        return Err(Error::Refused(format!(
            "The run would remove {removed} of the {held} documents of the scan {name:?}."
        )));
    }
    let touched = removed + change.written.len() > 0;
    if touched && 2 * lost > before && (2 * after < before || 2 * removed > held) {
        return Err(Error::Refused(format!(
            "The run would remove {lost} of the {before} objects of the scan {:?}.",
            scan.name
        )));
    }
    Ok(())
}
