//! The async runtime, and the signals that end a command.

use std::future::pending;

/// Runs `work` to its end. Tasks that are still running then are left behind, not waited for.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}

/// Runs `work`, or gives `None` if Ctrl-C or the system's request to stop comes first.
pub async fn until_stopped<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => None,
        () = termination() => None,
        outcome = work => Some(outcome),
    }
}

async fn termination() {
    #[cfg(unix)]
    let signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
    #[cfg(windows)]
    let signal = tokio::signal::windows::ctrl_close();
    match signal {
        Ok(mut signal) => signal.recv().await.unwrap_or_default(),
        Err(_) => pending().await,
    }
}
