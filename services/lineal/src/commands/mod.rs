//! The subcommands, one file each.
//!
//! To add one, write a module with `Args` and `run`, and give it a variant and an arm below. A command that needs the
//! graph wraps its work in [`crate::api::with`], and prints through [`crate::output`].

mod access;
mod agent;
mod backup;
mod completions;
mod corrections;
mod cypher;
mod data;
mod dictionary;
mod diff;
mod equate;
mod explore;
mod export;
mod extract;
mod lineage;
mod login;
mod mcp;
mod privacy;
mod profile;
mod reindex;
mod reports;
mod runs;
mod scan;
mod scans;
mod schedules;
mod search;
mod serve;
mod token;
mod unused;
mod worker;

use std::process::ExitCode;

use crate::Context;
use crate::tree::Direction;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Scan the paths, then serve the web app and the GraphQL API
    Serve(serve::Args),
    /// Read folders or files into a project
    Scan(scan::Args),
    /// Run every scan of a project again
    Update(crate::api::Target),
    /// List a project's scans and how current they are, or remove one
    Scans(scans::Args),
    /// List a project's latest runs, or cancel one
    Runs(runs::Args),
    /// List, add or remove the times at which scans are run, exported or deleted
    Schedules(schedules::Args),
    /// Show where an object or a column comes from
    Lineage(lineage::Args),
    /// Show what a change to an object or a column affects
    Impact(lineage::Args),
    /// Find elements by name
    Search(search::Args),
    /// Show the edges around an element, through a view or a filter
    Explore(explore::Args),
    /// List, save and delete views
    View(explore::ViewArgs),
    #[command(flatten)]
    Report(reports::Report),
    /// Write an answer or a whole project as CSV, XLSX, JSON, HTML, Mermaid, DOT, GraphML or OpenLineage
    Export(Box<export::Args>),
    /// State that two elements are the same thing
    Equate(equate::Args),
    /// Reject, confirm or add edges, and dismiss warnings
    Corrections(corrections::Args),
    /// Rebuild the project's search index
    Reindex(crate::api::Target),
    /// Print the graph of folders or files, with no database
    Extract(extract::Args),
    /// Show what a change between two folders or git revisions breaks, with no database
    Diff(diff::Args),
    /// Show the figures of a data file and which columns are private, with no database
    Profile(profile::Args),
    /// List, save, run and delete the agents that crawl and profile databases and folders of data files
    #[command(alias = "agents")]
    Agent(agent::Args),
    /// Show the profile that an agent has stored for a table, file or column
    Data(data::Args),
    /// List the reports that show personal data, see how it gets there, or overrule a column's class
    Privacy(privacy::Args),
    /// List what reaches no report or export, and what is read but never written
    Unused(unused::Args),
    /// Answer a coding assistant over the Model Context Protocol
    Mcp(mcp::Args),
    /// Read and write descriptions, terms and review statuses
    Dictionary(dictionary::Args),
    /// Run a read-only Cypher query, or one from the cookbook
    Cypher(cypher::Args),
    /// Manage users, groups and roles
    Access(access::Args),
    /// Make, list and revoke tokens
    Token(token::Args),
    /// Sign in to a server through its identity provider
    Login(login::Args),
    /// End that sign-in
    Logout(login::Args),
    /// Save the documents and all that people wrote, while lineal runs
    Backup(backup::Args),
    /// Fill an empty store from a backup, and compute its graphs
    Restore(backup::RestoreArgs),
    /// Run scans for the gateways that share a Neo4j
    Worker,
    /// Print a script that completes lineal's commands in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        match self {
            Command::Serve(args) => serve::run(args, context),
            Command::Scan(args) => scan::run(args, context),
            Command::Update(target) => runs::update(target, context),
            Command::Scans(args) => scans::run(args, context),
            Command::Runs(args) => runs::run(args, context),
            Command::Schedules(args) => schedules::run(args, context),
            Command::Lineage(args) => lineage::run(args, Direction::Upstream, context),
            Command::Impact(args) => lineage::run(args, Direction::Downstream, context),
            Command::Search(args) => search::run(args, context),
            Command::Explore(args) => explore::run(args, context),
            Command::View(args) => explore::view(args, context),
            Command::Report(report) => reports::run(report, context),
            Command::Export(args) => export::run(*args, context),
            Command::Equate(args) => equate::run(args, context),
            Command::Corrections(args) => corrections::run(args, context),
            Command::Reindex(target) => reindex::run(&target, context),
            Command::Extract(args) => extract::run(args, context),
            Command::Diff(args) => diff::run(args, context),
            Command::Profile(args) => profile::run(args, context),
            Command::Agent(args) => agent::run(args, context),
            Command::Data(args) => data::run(args, context),
            Command::Privacy(args) => privacy::run(args, context),
            Command::Unused(args) => unused::run(args, context),
            Command::Mcp(args) => mcp::run(args, context),
            Command::Dictionary(args) => dictionary::run(args, context),
            Command::Cypher(args) => cypher::run(args, context),
            Command::Access(args) => access::run(args, context),
            Command::Token(args) => token::run(args, context),
            Command::Login(args) => login::login(args, context),
            Command::Logout(args) => login::logout(args, context),
            Command::Backup(args) => backup::backup(args, context),
            Command::Restore(args) => backup::restore(args, context),
            Command::Worker => worker::run(context),
            Command::Completions(args) => completions::run(args),
        }
    }
}
