//! Subscriptions, over a WebSocket. A browser can put no header on one, so the token comes in its first message.

use std::sync::Arc;
use std::time::Duration;

use async_graphql::async_trait::async_trait;
use async_graphql::http::ALL_WEBSOCKET_PROTOCOLS;
use async_graphql::parser::types::OperationType;
use async_graphql::{Context, Data, Executor, ID, Request, Response, Subscription};
use async_graphql_axum::{GraphQLProtocol, GraphQLWebSocket};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::StatusCode;
use futures::stream::{self, BoxStream, Stream, StreamExt};
use serde_json::Value;
use tokio::sync::{Semaphore, oneshot};

use super::limits;
use super::scans::Run;
use super::session::{Access, Session};
use crate::access::Role;
use crate::error::{ApiError, Code, Result};
use crate::{Gateway, auth};

const POLL: Duration = Duration::from_millis(250);
/// How long a socket may stay open without a good token.
const GREETING: Duration = Duration::from_secs(10);
const LONGEST_MESSAGE: usize = 128 << 10;
const MOST_AT_ONCE: usize = 32;

pub struct Subscription;

/// What can be followed as it happens, at `/graphql/ws`.
#[Subscription]
impl Subscription {
    /// The run as it stands, then again whenever its status or progress changes. It ends when the run is over.
    async fn run_progress(
        &self,
        ctx: &Context<'_>,
        id: ID,
        project: Option<String>,
    ) -> Result<impl Stream<Item = Result<Run>> + use<>> {
        let scope = ctx.project(project.as_deref(), Role::Viewer)?;
        let store = ctx.session().gateway.store.clone();
        let first = store.find_run(&id).await?.filter(|run| *run.project == *scope.name);
        let first = first.ok_or(lineal_ingest::Error::NoRun(id.0))?;
        let later = stream::try_unfold((store, first.clone()), |(store, last)| async move {
            while !last.status.is_over() {
                tokio::time::sleep(POLL).await;
                match store.find_run(&last.id).await? {
                    Some(run) if run == last => {}
                    changed => return Ok(changed.map(|run| (Run::from(run.clone()), (store, run)))),
                }
            }
            Ok(None)
        });
        Ok(stream::iter([Ok(first.into())]).chain(later))
    }
}

/// The token that a socket's first message brought.
struct Token(String);

/// Executes one socket's operations, with the same checks as a posted query gets.
#[derive(Clone)]
struct Socket {
    gateway: Gateway,
    places: Arc<Semaphore>,
}

impl Socket {
    /// The token is checked for each operation, since it may have been revoked while the socket was open.
    async fn open(self, mut request: Request, data: Option<Arc<Data>>) -> Result<BoxStream<'static, Response>> {
        let token = data.as_ref().and_then(|data| data.get(&std::any::TypeId::of::<Token>())?.downcast_ref::<Token>());
        let principal = auth::authenticate(&self.gateway, token.map_or("", |token| &token.0), "/graphql").await?;
        let document = limits::parse(&request.query)?;
        if document.operations.iter().any(|(_, operation)| operation.node.ty != OperationType::Subscription) {
            return Err(ApiError::bad_request(
                "The socket takes only subscriptions. Post other operations to /graphql.",
            ));
        }
        let crowded =
            |_| ApiError::new(Code::TooLarge, format!("A socket may have at most {MOST_AT_ONCE} subscriptions."));
        let place = self.places.try_acquire_owned().map_err(crowded)?;
        request.set_parsed_query(document);
        let session = Arc::new(Session::new(self.gateway.clone(), principal));
        Ok(self.gateway.schema.execute_stream(request.data(session).data(place)).boxed())
    }
}

#[async_trait]
impl Executor for Socket {
    async fn execute(&self, request: Request) -> Response {
        self.execute_stream(request, None).next().await.unwrap_or_default()
    }

    fn execute_stream(&self, request: Request, data: Option<Arc<Data>>) -> BoxStream<'static, Response> {
        let opened = stream::once(self.clone().open(request, data));
        opened.flat_map(|opened| opened.unwrap_or_else(|error| stream::iter([error.into()]).boxed())).boxed()
    }
}

pub async fn handle(
    State(gateway): State<Gateway>,
    protocol: Result<GraphQLProtocol, StatusCode>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<axum::response::Response> {
    let (Ok(protocol), Ok(upgrade)) = (protocol, upgrade) else {
        let message = "Open a WebSocket with the protocol graphql-transport-ws, and send the token in connection_init.";
        return Err(ApiError::new(Code::Unauthenticated, message));
    };
    let upgrade =
        upgrade.protocols(ALL_WEBSOCKET_PROTOCOLS).max_message_size(LONGEST_MESSAGE).max_frame_size(LONGEST_MESSAGE);
    Ok(upgrade.on_upgrade(async move |stream| {
        let (admit, admitted) = oneshot::channel();
        let socket = Socket { gateway: gateway.clone(), places: Semaphore::new(MOST_AT_ONCE).into() };
        let serving = GraphQLWebSocket::new(stream, socket, protocol).on_connection_init(async move |payload| {
            let token = bearer(&payload).unwrap_or_default();
            auth::authenticate(&gateway, token, "/graphql").await?;
            let _ = admit.send(());
            let mut data = Data::default();
            data.insert(Token(token.into()));
            Ok(data)
        });
        let silent = async {
            if tokio::time::timeout(GREETING, admitted).await.is_ok() {
                std::future::pending().await
            }
        };
        tokio::select! {
            () = serving.serve() => {}
            () = silent => {}
        }
    }))
}

/// Clients put `Authorization` at the top of the payload, or under `headers`.
fn bearer(payload: &Value) -> Option<&str> {
    let headers = payload.get("headers").unwrap_or(payload).as_object()?;
    let (_, value) = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("authorization"))?;
    let (scheme, token) = value.as_str()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
