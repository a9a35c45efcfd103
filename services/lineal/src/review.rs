//! A list of changes, for a terminal, a pull request, a spreadsheet or a code-scanning service.

use std::io::{self, Write};

use lineal_review::{Affected, Change, Grade, Subject};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::output::plain;

/// How many of the things that one change affects are shown to people. JSON has them all.
const SHOWN: usize = 25;
/// A comment on a pull request may hold about 65,000 characters.
const MARKDOWN_BYTES: usize = 60_000;

pub const COLUMNS: [&str; 8] = ["grade", "action", "kind", "path", "file", "line", "notes", "affected"];

fn title(grade: Grade) -> &'static str {
    match grade {
        Grade::Breaks => "Breaks",
        Grade::ChangesValues => "Changes values",
        Grade::Safe => "Safe",
    }
}

fn totals(changes: &[Change]) -> String {
    let count = |grade| changes.iter().filter(|change| change.grade == grade).count();
    match changes {
        [] => "No changes.".into(),
        _ => format!(
            "{} breaking, {} changing values, {} safe.",
            count(Grade::Breaks),
            count(Grade::ChangesValues),
            count(Grade::Safe)
        ),
    }
}

/// The lines under a change. `code` sets users' text off, so that it stays text.
fn details(change: &Change, code: impl Fn(&str) -> String) -> (String, Vec<String>) {
    let name = |subject: &Subject| {
        let place =
            subject.file.as_ref().map(|file| format!(" at {}", code(&format!("{file}:{}", subject.line.unwrap_or(1)))));
        format!("{} {}{}", subject.kind.name().replace('_', " "), code(&subject.path), place.unwrap_or_default())
    };
    let affects = |Affected { element, rows_only, through }: &Affected| {
        let way =
            (through.len() > 2).then(|| format!(", through {}", code(&through[1..through.len() - 1].join(" → "))));
        format!("Affects {}{}{}", if *rows_only { "the rows of " } else { "" }, name(element), way.unwrap_or_default())
    };
    let mut lines: Vec<String> = change.sentences().iter().map(|sentence| code(sentence)).collect();
    lines.extend(change.broken.iter().map(|subject| format!("Fails in {}", name(subject))));
    lines.extend(change.affected.iter().take(SHOWN).map(affects));
    if change.truncated || change.affected.len() > SHOWN {
        lines.push("It affects more: see --format json, or `lineal impact`.".into());
    }
    (format!("{} {}", change.action.name(), name(&change.element)), lines)
}

pub fn text(changes: &[Change], out: &mut impl Write) -> io::Result<()> {
    for group in changes.chunk_by(|one, other| one.grade == other.grade) {
        writeln!(out, "{}", title(group[0].grade))?;
        for (heading, lines) in group.iter().map(|change| details(change, |text| plain(text).into_owned())) {
            writeln!(out, "  {heading}")?;
            lines.iter().try_for_each(|line| writeln!(out, "      {line}"))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", totals(changes))
}

/// A code span that no backtick inside can end.
fn span(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", plain(text))
}

pub fn markdown(changes: &[Change], out: &mut impl Write) -> io::Result<()> {
    let mut page = format!("## Lineage review\n\n{}\n", totals(changes));
    for (position, change) in changes.iter().enumerate() {
        let (heading, lines) = details(change, span);
        let opens = position == 0 || changes[position - 1].grade != change.grade;
        let mut item = if opens { format!("\n### {}\n\n", title(change.grade)) } else { String::new() };
        item.extend([format!("- {heading}\n")].into_iter().chain(lines.iter().map(|line| format!("  - {line}\n"))));
        if page.len() + item.len() > MARKDOWN_BYTES {
            page +=
                &format!("\n{} more changes are left out; `--format json` has them all.\n", changes.len() - position);
            break;
        }
        page += &item;
    }
    out.write_all(page.as_bytes())
}

pub fn row(change: &Change) -> [String; 8] {
    let Subject { kind, path, file, line, .. } = &change.element;
    let affected: Vec<&str> = change.affected.iter().map(|affected| affected.element.path.as_str()).collect();
    let (file, line) = (file.clone().unwrap_or_default(), line.map(|line| line.to_string()).unwrap_or_default());
    [
        change.grade.name().into(),
        change.action.name().into(),
        kind.name().into(),
        path.clone(),
        file,
        line,
        change.sentences().join(" "),
        affected.join("; "),
    ]
}

/// SARIF 2.1.0. `prefix` leads from the top of the repository to the folder that was compared.
pub fn sarif(changes: &[Change], prefix: &str) -> Value {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let level = |grade| match grade {
        Grade::Breaks => "error",
        Grade::ChangesValues => "warning",
        Grade::Safe => "note",
    };
    let location = |subject: &Subject| {
        let uri = utf8_percent_encode(&format!("{prefix}{}", subject.file.as_ref()?), UNSAFE).to_string();
        Some(
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": subject.line.unwrap_or(1)}}}),
        )
    };
    let result = |change: &Change| {
        // In a message, square brackets would make a link.
        let (heading, lines) =
            details(change, |text| text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]"));
        // What is gone has no line in the new files, so the code that fails comes first.
        let places: Vec<Value> = change.broken.iter().chain([&change.element]).filter_map(location).take(1).collect();
        let text = std::iter::once(heading).chain(lines).collect::<Vec<_>>().join("\n");
        json!({"ruleId": change.grade.name(), "level": level(change.grade), "message": {"text": text}, "locations": places})
    };
    let rules = [Grade::Breaks, Grade::ChangesValues, Grade::Safe]
        .map(|grade| json!({"id": grade.name(), "shortDescription": {"text": title(grade)}}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "lineal", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": changes.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
