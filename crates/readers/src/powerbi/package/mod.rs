//! `.pbix` and `.pbit` files. Only their definitions become documents; the rows that they hold never do.

mod backup;
mod catalog;
mod xpress;

use serde_json::Value;

use crate::archive::{Archive, Unreadable};
use crate::decode;
use crate::format::Entry;

/// The names under which the parts of a package are kept.
pub const MODEL: &str = "DataModel.bim";
pub const MASHUP: &str = "DataMashup.pq";
pub const LAYOUT: &str = "Report/Layout.json";
pub const CONNECTIONS: &str = "Connections.json";

pub fn unpack(archive: &mut Archive) -> Result<Vec<Entry>, Unreadable> {
    let mut entries: Vec<Entry> = Vec::new();
    if let Some(schema) = archive.bytes("DataModelSchema")? {
        entries.push((MODEL.into(), wide_text(&schema)));
    } else {
        // A model that cannot be read leaves the report worth reading.
        match archive.bytes("DataModel").and_then(|model| model.map(|model| backup::catalog(&model)).transpose()) {
            Ok(model) => entries.extend(model.map(|model| (MODEL.into(), model))),
            Err(reason) => entries.push(("DataModel.unreadable".into(), reason.0)),
        }
    }
    if let Some(mashup) = archive.bytes("DataMashup")? {
        let length = mashup.get(4..8).and_then(|length| Some(u32::from_le_bytes(length.try_into().ok()?)));
        let parts = length.and_then(|length| mashup[8..].get(..length as usize)).unwrap_or_default();
        match archive.inner(parts.to_vec(), |parts| parts.bytes("Formulas/Section1.m")) {
            Ok(section) => entries.extend(section.map(|section| (MASHUP.into(), decode(&section)))),
            Err(reason) => entries.push(("DataMashup.unreadable".into(), reason.0)),
        }
    }
    entries.extend(archive.bytes("Connections")?.map(|text| (CONNECTIONS.into(), decode(&text))));
    entries.extend(archive.bytes("Report/Layout")?.map(|text| (LAYOUT.into(), laid_out(wide_text(&text)))));
    for name in
        archive.names().into_iter().filter(|name| name.starts_with("Report/definition/") && name.ends_with(".json"))
    {
        entries.extend(archive.bytes(&name)?.map(|text| (name, decode(&text))));
    }
    if entries.is_empty() {
        return Err(Unreadable("It holds neither a model nor a report.".into()));
    }
    Ok(entries)
}

/// These parts are UTF-16 with no byte-order mark.
fn wide_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_16LE.decode(bytes).0.into_owned()
}

/// A layout is one line. Spread out, its evidence has lines; and it is half as long without the copy of each visual's
/// query that is kept for drawing.
fn laid_out(text: String) -> String {
    let Ok(mut layout) = serde_json::from_str::<Value>(&text) else { return text };
    for page in layout.get_mut("sections").and_then(Value::as_array_mut).into_iter().flatten() {
        let visuals = page.get_mut("visualContainers").and_then(Value::as_array_mut).into_iter().flatten();
        for visual in visuals.filter_map(Value::as_object_mut) {
            visual.remove("dataTransforms");
            if visual.get("config").and_then(Value::as_str).is_some_and(|config| config.contains("prototypeQuery")) {
                visual.remove("query");
            }
        }
    }
    format!("{layout:#}")
}
