//! `lineal worker`: one more worker for gateways on other machines, which it meets only in Neo4j.

use std::future::pending;
use std::process::ExitCode;

use anyhow::ensure;

use crate::backend::{Backend, Duty};
use crate::{Context, runtime};

pub fn run(context: &Context) -> anyhow::Result<ExitCode> {
    ensure!(
        context.settings.neo4j.uri.is_some(),
        "A worker needs the Neo4j that it shares with the gateways: set LINEAL_NEO4J__URI and LINEAL_NEO4J__PASSWORD."
    );
    runtime::block_on(async {
        if let Some(backend) =
            runtime::until_stopped(Backend::outside(&context.settings, Duty::Standing)).await.transpose()?
        {
            tracing::info!("The worker is waiting for runs");
            runtime::until_stopped(pending::<()>()).await;
            backend.stop().await;
        }
        Ok(ExitCode::SUCCESS)
    })
}
