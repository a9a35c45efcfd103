//! The readers, from files to the graph. One binary, so that it is linked once.

mod collecting;
mod estate;
mod identity;
mod masking;
mod sql_projects;
