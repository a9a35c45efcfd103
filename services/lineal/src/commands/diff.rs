//! `lineal diff`: what a change breaks, with no database.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use lineal_readers::{Cache, Options, collect, compute};
use lineal_review::{Grade, Version, compare};

use crate::checkout::Checkout;
use crate::scanning::Reading;
use crate::{Context, output, review};

/// Both sides go by one name, since ids may hold it.
const SCAN: &str = "estate";

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a git revision such as origin/main
    old: String,
    /// A folder, or a git revision
    new: String,
    /// Exit with 1 if a change is of this grade or a graver one
    #[arg(long, value_enum, value_name = "GRADE")]
    fail_on: Option<Threshold>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    corrections: super::corrections::Honoured,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Breaks,
    #[value(alias = "values")]
    ChangesValues,
    #[value(alias = "any")]
    Safe,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let settings = &context.settings;
    let reading = args.reading.or(&settings.scan);
    // A revision stands for the same folder of the repository as the other side does.
    let folder = [&args.new, &args.old].into_iter().map(Path::new).find(|path| path.is_dir()).unwrap_or(Path::new("."));
    let sides = [Checkout::of(&args.old, folder)?, Checkout::of(&args.new, folder)?];
    let mappings = settings.mappings_besides(&[folder.canonicalize()?]).cloned().unwrap_or_default();
    let mut options = Options { mappings, corrections: args.corrections.read()?, ..Options::default() };
    options.dialects.extend(reading.dialect.map(|dialect| (SCAN.into(), dialect)));

    let cache = ManuallyDrop::new(Cache::default());
    let read = |side: &Checkout| -> anyhow::Result<_> {
        let documents = collect(side.path(), SCAN, &reading.selection(), &|_, _| ())?.documents;
        Ok(ManuallyDrop::new((compute(&documents, &options, &cache), documents)))
    };
    let (old, new) = (read(&sides[0])?, read(&sides[1])?);
    anyhow::ensure!(!old.1.is_empty() || !new.1.is_empty(), "Neither side holds a file that lineal reads.");
    let changes = compare(&Version::new(&old.0, &old.1), &Version::new(&new.0, &new.1));

    match context.style {
        Some(output::Style::Markdown) => output::print(|out| review::markdown(&changes, out))?,
        Some(output::Style::Sarif) => output::json(&review::sarif(&changes, &Checkout::prefix(folder)))?,
        Some(output::Style::Json) => output::json(&serde_json::json!({ "changes": changes }))?,
        Some(output::Style::Csv) => output::csv(review::COLUMNS, changes.iter().map(review::row))?,
        Some(output::Style::Text) | None => output::print(|out| review::text(&changes, out))?,
    }
    let threshold = args.fail_on.map(|threshold| match threshold {
        Threshold::Breaks => Grade::Breaks,
        Threshold::ChangesValues => Grade::ChangesValues,
        Threshold::Safe => Grade::Safe,
    });
    Ok(ExitCode::from(u8::from(
        threshold.is_some_and(|threshold| changes.iter().any(|change| change.grade >= threshold)),
    )))
}
