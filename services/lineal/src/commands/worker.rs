//! `lineal worker`: one more worker for gateways on other machines, which it meets only in Neo4j.

use std::future::pending;
use std::process::ExitCode;

use anyhow::ensure;

use crate::backend::{Backend, Duty, gateway_settings};
use crate::{Context, runtime};

pub fn run(context: &Context) -> anyhow::Result<ExitCode> {
    ensure!(
        context.settings.neo4j.uri.is_some(),
        "A worker needs the Neo4j that it shares with the gateways: set LINEAL_NEO4J__URI and LINEAL_NEO4J__PASSWORD."
    );
    let monitoring = context.settings.metrics.listen.as_deref().map(super::serve::bind).transpose()?;
    runtime::block_on(async {
        if let Some(mut backend) =
            runtime::until_stopped(Backend::outside(&context.settings, Duty::Standing)).await.transpose()?
        {
            if let Some(listener) = monitoring {
                tracing::info!("Metrics are at http://{}/metrics", listener.local_addr()?);
                // A worker has no administrator's token, and an empty one matches nothing.
                let gateway = backend.gateway(gateway_settings(&context.settings, String::new()));
                gateway.set_ready();
                backend.http.serve(listener, None, gateway.monitoring_router())?;
            }
            tracing::info!("The worker is waiting for runs");
            runtime::until_stopped(pending::<()>()).await;
            backend.stop().await;
        }
        Ok(ExitCode::SUCCESS)
    })
}
