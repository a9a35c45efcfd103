//! The state of one execution of one request.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use async_graphql::Context;
use async_graphql::dataloader::{DataLoader, HashMapCache};
use lineal_store::read::Reader;
use lineal_store::{DEFAULT_PROJECT, Opaque, Revision, Store};
use tokio::sync::OnceCell;

use super::loaders::Batches;
use crate::Gateway;
use crate::access::{Principal, Role};
use crate::error::{ApiError, Code, Result};

/// How many elements the nested fields of one request may add. Each 200 bytes of source text count as one.
const ALLOWANCE: usize = 1_000_000;

pub struct Session {
    pub gateway: Opaque<Gateway>,
    pub principal: Principal,
    projects: Mutex<HashMap<Arc<str>, Arc<Scope>>>,
    spent: AtomicUsize,
}

/// A project that the caller has been let into.
pub struct Scope {
    pub name: Arc<str>,
    store: Store,
    graph: OnceCell<Result<Graph>>,
}

/// A project's graph, as of the revision that this request first saw.
pub struct Graph {
    pub project: Arc<str>,
    pub reader: Reader,
    pub revision: Revision,
    pub batches: Opaque<DataLoader<Batches, HashMapCache>>,
}

impl Session {
    pub fn new(gateway: Gateway, principal: Principal) -> Self {
        Self { gateway: Opaque::new(gateway), principal, projects: Mutex::default(), spent: AtomicUsize::new(0) }
    }

    /// A project whose graph was read, and has been written since or was being written.
    pub async fn overtaken(&self) -> Result<Option<String>> {
        let scopes: Vec<_> = self.projects.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect();
        for scope in scopes {
            let stale = match scope.graph.get() {
                Some(Ok(graph)) => scope.store.revision(&scope.name).await? != Some(graph.revision),
                Some(Err(error)) => error.code == Code::Updating,
                None => false,
            };
            if stale {
                return Ok(Some(scope.name.to_string()));
            }
        }
        Ok(None)
    }

    /// Nested lists multiply, which the cost of a query's text cannot foresee.
    pub fn spend(&self, elements: usize) -> Result<()> {
        if self.spent.fetch_add(elements, Ordering::Relaxed) + elements > ALLOWANCE {
            let message =
                "The answer is too large. Ask for fewer nested lists, or for source text with less `context`.";
            return Err(ApiError::new(Code::TooLarge, message));
        }
        Ok(())
    }
}

impl Scope {
    /// For a mutation, which is never repeated and so must make its own reads consistent.
    pub fn reader(&self) -> Reader {
        Reader::new(self.store.clone(), &self.name)
    }

    /// Whatever is read through this is checked afterwards, and the query repeated if a write overlapped it.
    pub async fn graph(&self) -> Result<&Graph> {
        let open = async || {
            let updating = || lineal_store::Error::Updating(self.name.to_string());
            let revision = self.store.revision(&self.name).await?.ok_or_else(updating)?;
            let reader = self.reader();
            Ok(Graph {
                project: self.name.clone(),
                batches: Opaque::new(Batches::loader(reader.clone())),
                reader,
                revision,
            })
        };
        self.graph.get_or_init(open).await.as_ref().map_err(Clone::clone)
    }
}

/// How resolvers reach the request's state.
pub trait Access {
    fn session(&self) -> &Session;

    /// The named project or else the default one, if the caller has at least this role in it.
    fn project(&self, name: Option<&str>, needed: Role) -> Result<Arc<Scope>> {
        let (session, name) = (self.session(), name.unwrap_or(DEFAULT_PROJECT));
        session.principal.require(name, needed)?;
        let mut projects = session.projects.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(scope) = projects.get(name) {
            return Ok(scope.clone());
        }
        let scope = Arc::new(Scope { name: name.into(), store: session.gateway.store.clone(), graph: OnceCell::new() });
        projects.insert(scope.name.clone(), scope.clone());
        Ok(scope)
    }
}

impl Access for Context<'_> {
    fn session(&self) -> &Session {
        self.data_unchecked::<Arc<Session>>()
    }
}
