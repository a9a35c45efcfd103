//! `lineal extract`: the readers alone, with no database and no async runtime.

use std::io::{IsTerminal, Write, stderr};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use lineal_model::{Edge, Graph, Role, Severity};
use lineal_readers::{Cache, Options, collect, compute};

use crate::Context;
use crate::output::{self, Format, plain};
use crate::scanning::{self, Reading};

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    corrections: super::corrections::Honoured,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let settings = &context.settings;
    let reading = args.reading.or(&settings.scan);
    let paths = scanning::resolve(&args.paths)?;
    let mappings = settings.mappings_besides(&paths).cloned().unwrap_or_default();
    let mut options = Options { mappings, keep_columns: settings.scan.keep_columns, ..Options::default() };
    options.corrections = args.corrections.read()?;

    // The process ends next, and freeing a large graph piece by piece would only delay that.
    let mut documents = ManuallyDrop::new(Vec::new());
    for (path, name) in paths.iter().zip(scanning::names(&paths, &[])) {
        let collected = collect(path, &name, &reading.selection(), &|_, _| ())?;
        if collected.documents.is_empty() || stderr().is_terminal() {
            output::note(&format!("{name}\n{}", collected.summary));
        }
        documents.extend(collected.documents);
        options.dialects.extend(reading.dialect.map(|dialect| (name, dialect)));
    }
    let cache = ManuallyDrop::new(Cache::default());
    let graph = ManuallyDrop::new(compute(&documents, &options, &cache));

    match context.chosen_format.unwrap_or(Format::Json) {
        Format::Json => output::json(&*graph)?,
        Format::Csv => output::csv(output::EDGE_COLUMNS, graph.edges.iter().map(|edge| row(&graph, edge)))?,
        Format::Text => output::print(|out| describe(&graph, out))?,
    }
    let failed = graph.diagnostics.iter().any(|finding| finding.severity == Severity::Error);
    Ok(ExitCode::from(u8::from(failed)))
}

fn row(graph: &Graph, edge: &Edge) -> [String; 9] {
    let kind = |index| graph.element(index).kind.name().to_owned();
    [
        graph.path(edge.from),
        kind(edge.from),
        graph.path(edge.to),
        kind(edge.to),
        edge.kind.name().into(),
        edge.role.map_or("", Role::name).into(),
        edge.via.map(|via| graph.path(via)).unwrap_or_default(),
        edge.location.map(|at| graph.documents[at.document as usize].path.clone()).unwrap_or_default(),
        edge.location.map(|at| at.line.to_string()).unwrap_or_default(),
    ]
}

/// The diagnostics in the form that editors and CI logs link to, then the totals.
fn describe(graph: &Graph, out: &mut impl Write) -> std::io::Result<()> {
    for finding in &graph.diagnostics {
        let (file, message) = (plain(&finding.file), plain(&finding.message));
        writeln!(out, "{file}:{}: {}[{}]: {message}", finding.line, finding.severity.name(), finding.code)?;
        writeln!(out, "    {}", plain(&finding.help))?;
    }
    let (elements, edges, diagnostics) = (graph.elements.len(), graph.edges.len(), graph.diagnostics.len());
    writeln!(out, "{elements} elements, {edges} edges, {diagnostics} diagnostics")
}
