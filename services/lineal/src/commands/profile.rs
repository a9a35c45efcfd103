//! `lineal profile`: the figures of one data file, with no database.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use lineal_discovery::{ColumnProfile, DateOrder, Decimal, Locale, Profile, Sampling, Settings, Value, profile_file};

use crate::Context;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A csv, txt, xls, xlsx, sas7bdat, dta, sav, zsav, parquet, orc or jmp file
    file: PathBuf,
    /// The sheet of a workbook [default: the first with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Whose conventions settle ambiguous dates and numbers, such as de-DE
    #[arg(long)]
    locale: Option<Locale>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// Whether the day or the month comes first in 01/02/2024
    #[arg(long, value_name = "dmy|mdy")]
    date_order: Option<DateOrder>,
    /// The character between values [default: a comma, semicolon, tab or bar, whichever fits]
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<char>,
    /// The row that holds the names, not counting empty rows; 0 if there is none
    #[arg(long, value_name = "N")]
    header_row: Option<usize>,
    /// Take every row into every figure
    #[arg(long, conflicts_with_all = ["sample_above", "sample_percent"])]
    no_sampling: bool,
    /// Sample the rows after this many
    #[arg(long, value_name = "ROWS", default_value_t = Sampling::default().above_rows)]
    sample_above: u64,
    /// The share of those rows to take
    #[arg(long, value_name = "PERCENT", default_value_t = Sampling::default().percent)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    sample_percent: u8,
    /// How many values of a column decide its semantic type
    #[arg(long, value_name = "N", default_value_t = Sampling::default().identify_rows)]
    identify_rows: usize,
    /// How many top, bottom and frequent values to list
    #[arg(long, value_name = "N", default_value_t = Sampling::default().top_values)]
    top_values: usize,
    /// The most distinct values that count as categories
    #[arg(long, value_name = "N", default_value_t = Sampling::default().categories)]
    categories: u64,
}

const COLUMNS: [&str; 15] = [
    "column",
    "type",
    "semantic_type",
    "privacy",
    "count",
    "nulls",
    "invalid",
    "distinct",
    "min",
    "median",
    "max",
    "mean",
    "deviation",
    "chart",
    "estimated",
];

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let Args { file, sheet, locale, decimal, date_order, delimiter, header_row, .. } = args;
    let sampling = Sampling {
        identify_rows: args.identify_rows,
        above_rows: args.sample_above,
        percent: if args.no_sampling { 100 } else { args.sample_percent },
        top_values: args.top_values,
        categories: args.categories,
    };
    let settings =
        Settings { sampling, locale, decimal, date_order, delimiter, header_row, sheet, ..Settings::default() };
    let profile = profile_file(&file, &settings).with_context(|| format!("cannot profile {}", file.display()))?;

    let format = context.format();
    if format == Format::Text {
        output::text(&heading(&profile))?;
    }
    match format {
        Format::Json => output::json(&profile)?,
        _ => output::table(format, COLUMNS, profile.columns.iter().map(|column| row(column, format)))?,
    }
    profile.warnings.iter().for_each(|warning| output::note(&format!("warning: {}", output::plain(warning))));
    for (name, example) in profile.columns.iter().filter_map(|it| Some((&it.name, it.values.example.as_ref()?))) {
        output::note(&output::plain(&format!("  One such value of `{name}` is `{example}`.")));
    }
    Ok(ExitCode::SUCCESS)
}

fn heading(profile: &Profile) -> String {
    let mut heading = format!("{} rows, {} columns", profile.rows, profile.columns.len());
    heading.extend(profile.sheet.iter().map(|sheet| format!(" in the sheet {sheet}")));
    heading.extend(profile.period.iter().map(|it| format!("\nPeriod: {} to {} ({})", it.from, it.to, it.column)));
    if let Some(area) = &profile.area {
        let bounds =
            area.bounds.iter().map(|it| format!("{} to {} north, {} to {} east", it.south, it.north, it.west, it.east));
        let lists = [&area.countries, &area.regions].into_iter().filter(|names| !names.is_empty()).map(|names| {
            match names.len() {
                0..=10 => names.join(", "),
                count => format!("{} and {} more", names[..8].join(", "), count - 8),
            }
        });
        heading += &format!("\nArea: {}", bounds.chain(lists).collect::<Vec<_>>().join("; "));
    }
    heading
}

fn row(column: &ColumnProfile, format: Format) -> [String; 15] {
    let values = &column.values;
    let shown = |value: Option<&lineal_discovery::OwnedValue>| match value {
        Some(Value::Float(number)) if format == Format::Text && number.abs() >= 0.1 => format!("{number:.3}"),
        Some(value) if format == Format::Text => format!("{:.30}", value.to_string()),
        value => value.map(ToString::to_string).unwrap_or_default(),
    };
    let estimated = [("distinct", column.exact.distinct), ("median", column.exact.quantiles)];
    [
        column.name.clone(),
        column.data_type.to_string(),
        column.semantic_type.map(|it| it.to_string()).unwrap_or_default(),
        column.privacy.to_string(),
        column.count.to_string(),
        column.nulls.to_string(),
        column.invalid.to_string(),
        column.distinct.to_string(),
        shown(values.min.as_ref()),
        shown(values.quantiles.iter().find(|quantile| quantile.percent == 50).map(|quantile| &quantile.value)),
        shown(values.max.as_ref()),
        shown(values.mean.map(Value::number).as_ref()),
        shown(values.deviation.map(Value::number).as_ref()),
        column.chart.map(|it| it.to_string()).unwrap_or_default(),
        estimated.iter().filter(|figure| !figure.1).map(|figure| figure.0).collect::<Vec<_>>().join(" "),
    ]
}
