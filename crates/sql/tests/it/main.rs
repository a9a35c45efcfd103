//! Tests of the crate as readers use it.

mod cases;
mod embedded;
mod engine;
mod evidence;
mod scale;
mod support;
mod syntax;
mod timing;
