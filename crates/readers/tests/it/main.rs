//! The readers, from files to the graph. One binary, so that it is linked once.

mod collecting;
mod corrections;
mod crawl;
mod cubes;
mod dbt;
mod declared;
mod estate;
mod fuzz;
mod identity;
mod masking;
mod openlineage;
mod powerbi;
mod reports;
mod sas;
mod sql_projects;
mod ssis;
mod tableau;
mod windows;
