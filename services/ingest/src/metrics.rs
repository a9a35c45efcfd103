//! What this worker has done since it started, for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::{Error, Result, Worker};

pub(crate) struct Metrics {
    runs: Family<[(&'static str, String); 2], Counter>,
    seconds: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { runs: Family::default(), seconds: Histogram::new(exponential_buckets(0.05, 3.0, 11)) }
    }
}

impl Metrics {
    pub fn count(&self, action: &str, outcome: &Result<()>, took: Duration) {
        let outcome = match outcome {
            Ok(()) => "succeeded",
            Err(Error::Refused(_)) => "refused",
            Err(Error::Cancelled) => "cancelled",
            Err(_) => "failed",
        };
        self.runs.get_or_create(&[("action", action.into()), ("outcome", outcome.into())]).inc();
        self.seconds.observe(took.as_secs_f64());
    }
}

impl Worker {
    pub fn register_metrics(&self, registry: &mut Registry) {
        let Metrics { runs, seconds } = &*self.0.metrics;
        registry.register("worker_runs", "Runs that this process executed", runs.clone());
        registry.register("worker_run_duration_seconds", "Time that they took", seconds.clone());
    }
}
