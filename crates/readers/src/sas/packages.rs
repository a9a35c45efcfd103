//! Where Visual Analytics reports are kept: in XML files, in Viya transfer packages and in `.spk` packages.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lineal_model::{Diagnostic, Document, Place, Snippet};
use rustc_hash::FxHashMap;

use super::codes::DAMAGED;
use crate::archive::{Archive, Unreadable};
use crate::format::{Entry, has_ending};
use crate::json::Json;
use crate::xml::Xml;

/// The most that the reports of one Viya package may unpack to.
const SIZE_LIMIT: u64 = 256 << 20;

pub fn is_report(text: &str) -> bool {
    text[..text.floor_char_boundary(2_000)].contains("<SASReport")
}

/// The names of a package's stored processes, by id.
fn stored_processes(metadata: &str) -> FxHashMap<String, String> {
    let Ok(xml) = Xml::parse_inner(Snippet::computed(metadata, Place::default())) else { return FxHashMap::default() };
    let processes =
        xml.root().descendants().filter(|node| node.attribute("PublicType").as_deref() == Some("StoredProcess"));
    processes
        .filter_map(|node| Some((node.attribute("Id")?.into(), node.attribute("Name")?.replace(['/', '\\'], " "))))
        .collect()
}

/// The programs of an Enterprise Guide project, or the stored processes and reports of an `.spk`, which has an archive
/// for each object.
pub fn unpack(archive: &mut Archive) -> Result<Vec<Entry>, Unreadable> {
    let mut entries = archive.texts(&["sas"])?;
    let processes = stored_processes(&crate::decode(&archive.bytes("TransportMetadata.xml")?.unwrap_or_default()));
    for name in archive.names() {
        if name == "project.xml" {
            entries.extend(archive.bytes(&name)?.map(|bytes| (name, crate::decode(&bytes))));
        } else if !name.ends_with('/')
            && !has_ending(&name, &["sas", "log", "html", "srx", "pdf", "rtf", "xlsx", "png"])
        {
            let bytes = archive.bytes(&name)?.unwrap_or_default();
            let texts = match bytes.starts_with(b"PK\x03\x04") {
                true => archive.inner(bytes, |inner| inner.texts(&["dat", "xml"]))?,
                false => vec![("content".into(), crate::decode(&bytes))],
            };
            if let Some(process) = processes.get(name.trim_end_matches(".spk")) {
                let code = texts.into_iter().find(|(_, text)| !text.trim_start().starts_with('<'));
                entries.extend(code.map(|(_, text)| (format!("{process}.sas"), text)));
                continue;
            }
            let reports = texts.into_iter().filter(|(_, text)| is_report(text));
            entries.extend(reports.map(|(inner, text)| (format!("{name}/{inner}.xml"), text)));
        }
    }
    Ok(entries)
}

/// The reports of a document, each with its name.
pub type Reports = Vec<Result<(String, Xml), Diagnostic>>;

pub fn reports(document: &Document) -> Reports {
    if document.has_extension("xml") {
        let is_packed = document.path.to_lowercase().contains(".spk/");
        let named = |xml: Xml| {
            (xml.root().attribute("label").filter(|_| is_packed).map_or(document.stem().into(), String::from), xml)
        };
        return vec![Xml::parse(document).map(named)];
    }
    let source = Snippet::of(document);
    let json = match Json::parse(&source) {
        Ok(json) => json,
        Err(diagnostic) => return vec![Err(diagnostic)],
    };
    let objects = json.root().get("transferDetails").items().map(|detail| detail.get("transferObject"));
    let mut room = SIZE_LIMIT;
    let read = |object: crate::json::Node| {
        let (name, content) = (object.find("summary/name").text().unwrap_or("Report"), object.get("content"));
        let text = content.text().and_then(|packed| inflate(packed, &mut room));
        let text =
            text.ok_or_else(|| DAMAGED.at(content.place(), format!("The report {name} is damaged or too large.")))?;
        let text = crate::mask("report.xml", &text).into_owned();
        Ok((name.to_owned(), Xml::parse_inner(Snippet::computed(text, object.find("summary/name").place()))?))
    };
    objects.filter(|object| object.find("summary/type").text() == Some("report")).map(read).collect()
}

/// A report's XML lies in JSON, in Base64, and after `TRUE###` is compressed too.
fn inflate(content: &str, room: &mut u64) -> Option<String> {
    let (flag, packed) = content.split_once("###").unwrap_or(("", content));
    let mut bytes = STANDARD.decode(packed).ok()?;
    if flag == "TRUE" {
        let packed = std::mem::take(&mut bytes);
        let read = flate2::read::ZlibDecoder::new(packed.as_slice()).take(*room).read_to_end(&mut bytes);
        *room -= bytes.len() as u64;
        read.ok()?;
    }
    let json: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
    json.pointer("/transferableContent/content")?.as_str().map(String::from)
}
