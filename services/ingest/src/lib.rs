//! The ingestion worker.
