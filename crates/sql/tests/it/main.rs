//! Tests of the crate as readers use it.

mod cases;
mod support;
mod syntax;
