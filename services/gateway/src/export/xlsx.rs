//! An Excel workbook, written as it goes. Each text is an inline string, which Excel never takes for a formula.

use std::fmt::Write as _;
use std::io::{self, Write};

use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::sheets::{Cell, Sheet};
use super::tables::markup;
use super::{Buffer, Format};

pub(super) const MEDIA_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";

/// Excel's limits. Rows past the first go on in another worksheet.
const MOST_ROWS: u32 = 1_048_576;
const LONGEST_CELL: usize = 32_767;

pub(super) struct Xlsx {
    zip: ZipWriter<StreamWriter<Buffer>>,
    /// The sheet that each worksheet holds rows of.
    worksheets: Vec<&'static Sheet>,
    rows: u32,
}

impl Xlsx {
    pub fn new(out: Buffer) -> Self {
        Self { zip: ZipWriter::new_stream(out), worksheets: Vec::new(), rows: 0 }
    }

    fn begin_part(&mut self, path: &str, xml: &str) -> io::Result<()> {
        self.zip.start_file(path, SimpleFileOptions::default().compression_level(Some(1)))?;
        write!(self.zip, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{xml}")
    }

    fn close_worksheet(&mut self) -> io::Result<()> {
        if self.worksheets.is_empty() { Ok(()) } else { self.zip.write_all(b"</sheetData></worksheet>") }
    }

    /// Joins what `entry` gives for the number and name of each worksheet.
    fn list(&self, entry: impl Fn(usize, &str) -> String) -> String {
        let name =
            |at: usize| match self.worksheets[..at].iter().filter(|it| it.name == self.worksheets[at].name).count() {
                0 => self.worksheets[at].name.to_owned(),
                earlier => format!("{} {}", self.worksheets[at].name, earlier + 1),
            };
        (0..self.worksheets.len()).map(|at| entry(at + 1, &name(at))).collect()
    }
}

/// Excel reads `_x0041_` as an escape, unless its first character is escaped so.
fn literal(text: &str) -> String {
    let is_escape = |rest: &[u8]| matches!(rest, [b'_', b'x', a, b, c, d, b'_', ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit));
    let mut literal = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        literal.push(letter);
        literal.push_str(if is_escape(&text.as_bytes()[at..]) { "x005F_" } else { "" });
    }
    literal
}

impl Format for Xlsx {
    fn sheet(&mut self, sheet: &'static Sheet) -> io::Result<()> {
        self.close_worksheet()?;
        self.worksheets.push(sheet);
        self.rows = 0;
        let columns: Vec<Cell> = sheet.columns().map(Cell::Text).collect();
        let top = format!(
            r#"<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols><col min="1" max="{}" width="24" customWidth="1"/></cols><sheetData>"#,
            columns.len()
        );
        self.begin_part(&format!("xl/worksheets/sheet{}.xml", self.worksheets.len()), &top)?;
        self.row(&columns)
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        if let Some(&sheet) = self.worksheets.last().filter(|_| self.rows == MOST_ROWS) {
            self.sheet(sheet)?;
        }
        self.rows += 1;
        let (row, mut xml) = (self.rows, String::new());
        // No sheet has more than 26 columns.
        for (column, cell) in ('A'..='Z').zip(cells) {
            let _ = match *cell {
                Cell::Text(text) => {
                    let text = markup(&literal(&text[..text.floor_char_boundary(LONGEST_CELL)]));
                    write!(xml, r#"<c r="{column}{row}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#)
                }
                Cell::Number(number) => write!(xml, r#"<c r="{column}{row}"><v>{number}</v></c>"#),
                Cell::Flag(flag) => write!(xml, r#"<c r="{column}{row}" t="b"><v>{}</v></c>"#, u8::from(flag)),
                Cell::Empty => Ok(()),
            };
        }
        self.zip.write_all(format!(r#"<row r="{row}">{xml}</row>"#).as_bytes())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.close_worksheet()?;
        let relationships =
            |entries: String| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{entries}</Relationships>"#);
        let sheets = self.list(|n, name| format!(r#"<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>"#));
        let links = self.list(|n, _| {
            format!(r#"<Relationship Id="rId{n}" Type="{OFFICE}/worksheet" Target="worksheets/sheet{n}.xml"/>"#)
        });
        let part_type = |path: &str, kind: &str| {
            format!(
                r#"<Override PartName="/xl/{path}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>"#
            )
        };
        let types = part_type("workbook", "sheet.main")
            + &self.list(|n, _| part_type(&format!("worksheets/sheet{n}"), "worksheet"));
        let defaults = r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>"#;
        let root = format!(r#"<Relationship Id="rId1" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>"#);
        for (path, xml) in [
            (
                "xl/workbook.xml",
                format!(r#"<workbook xmlns="{MAIN}" xmlns:r="{OFFICE}"><sheets>{sheets}</sheets></workbook>"#),
            ),
            ("xl/_rels/workbook.xml.rels", relationships(links)),
            ("_rels/.rels", relationships(root)),
            ("[Content_Types].xml", format!(r#"<Types xmlns="{PACKAGE}/content-types">{defaults}{types}</Types>"#)),
        ] {
            self.begin_part(path, &xml)?;
        }
        self.zip.finish()?;
        Ok(())
    }
}
