//! Elements, edges, ids, evidence and diagnostics.
