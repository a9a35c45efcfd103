use std::io::{Cursor, Write};

use lineal_discovery::Settings;

use crate::{csv, json, read};

fn workbook(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut put = |name: &str, xml: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        let mut xml = String::new();
        for (row, line) in rows.iter().zip(2..) {
            xml += &format!(r#"<row r="{line}">"#);
            for (cell, letter) in row.split(',').zip('B'..) {
                xml += &match cell.parse::<f64>() {
                    Ok(_) => format!(r#"<c r="{letter}{line}"><v>{cell}</v></c>"#),
                    Err(_) => format!(r#"<c r="{letter}{line}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
                };
            }
            xml += "</row>";
        }
        put(&format!("xl/worksheets/{name}.xml"), format!("<worksheet><sheetData>{xml}</sheetData></worksheet>"));
        listed += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    put("xl/workbook.xml", format!("<workbook><sheets>{listed}</sheets></workbook>"));
    put("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    put("_rels/.rels", format!("<Relationships>{}</Relationships>", link("a", "officeDocument", "xl/workbook.xml")));
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_table_behind_a_cover_sheet_and_under_a_title_is_found() {
    let book = workbook(&[("Cover", &["Read me"]), ("Sales", &["Sales", "city,n", "Oslo,1.5", "Lima,2", "Total,3.5"])]);
    let profile = read("a.xlsx", &book, &Settings::default()).unwrap();
    assert_eq!(profile.sheet.as_deref(), Some("Sales"));
    assert_eq!(json(&profile.columns), json(&csv("city,n\nOslo,1.5\nLima,2").columns));
    let missing = read("a.xlsx", &book, &Settings { sheet: Some("Costs".into()), ..Settings::default() });
    assert!(missing.unwrap_err().to_string().contains("`Cover`, `Sales`"));
}

#[test]
fn stata_dates_and_missing_values_are_understood() {
    let padded = |text: &str, width: usize| text.bytes().chain(std::iter::repeat(0)).take(width).collect::<Vec<u8>>();
    // Release 114: one variable of the type `long`, and three rows.
    let mut file = vec![114, 2, 1, 0, 1, 0, 3, 0, 0, 0];
    file.extend([padded("", 99), vec![253], padded("day", 33 + 4), padded("%td", 49 + 33 + 81 + 5)].concat());
    file.extend([0_i32, 3653, 2_147_483_621].into_iter().flat_map(i32::to_le_bytes));
    let profile = read("a.dta", file, &Settings::default()).unwrap();
    assert_eq!(json(&profile.columns), json(&csv("day\n1960-01-01\n1970-01-01\nNA").columns));
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_types_and_nulls_are_understood() {
    use parquet::data_type::Int64Type;
    use parquet::file::writer::SerializedFileWriter;

    let schema = "message m { optional int64 price (DECIMAL(12,2)); optional int64 at (TIMESTAMP(NANOS,true)); }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (value, levels) in [(-150, [1, 0]), (60_000_000_000, [0, 1])] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&[value], Some(&levels), None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let profile = read("a.parquet", writer.into_inner().unwrap(), &Settings::default()).unwrap();
    assert_eq!(json(&profile.columns), json(&csv("price,at\n-1.5,\n,1970-01-01T01:01+01:00").columns));
}
