use std::io::{Cursor, Write};

use lineal_discovery::{DataType, Settings, list_tables};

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
fn every_sheet_with_rows_is_listed() {
    let file = tempfile::NamedTempFile::with_suffix(".xlsx").unwrap();
    let long = [&["n,code"][..], &["1,x"; 1_500], &["late,x"; 1_500]].concat();
    std::fs::write(&file, workbook(&[("Long", &long), ("Empty", &[]), ("Days", &["day", "2024-01-02"])])).unwrap();
    let tables = list_tables(file.path(), &Settings::default()).unwrap();
    let columns = tables
        .iter()
        .flat_map(|table| table.columns.iter().map(|it| (table.sheet.as_deref().unwrap(), &*it.name, it.data_type)));
    let expected =
        [("Long", "n", DataType::Integer), ("Long", "code", DataType::Text), ("Days", "day", DataType::Date)];
    assert_eq!((tables.len(), columns.collect::<Vec<_>>()), (2, expected.to_vec()));
}

#[test]
fn an_xls_sheet_has_texts_numbers_and_dates() {
    let record = |kind: u16, body: &[&[u8]]| {
        [&kind.to_le_bytes()[..], &(body.concat().len() as u16).to_le_bytes(), &body.concat()].concat()
    };
    let (start, end) = (|part: u8| record(0x809, &[&[0, 6, part], &[0; 13]]), record(0x0A, &[]));
    let style = |format: u8| record(0xE0, &[&[0, 0, format], &[0; 17]]);
    let globals = |sheet: usize| {
        let listed = record(0x85, &[&(sheet as u32).to_le_bytes(), b"\0\0\x05\0Sales"]);
        [start(5), style(0), style(14), listed, end.clone()].concat()
    };
    let text = |row, column, text: &[u8]| record(0x204, &[&[row, 0, column, 0, 0, 0, text.len() as u8, 0, 0], text]);
    let number = |column, style, number: f64| record(0x203, &[&[1, 0, column, 0, style, 0], &number.to_le_bytes()]);
    let header = [text(0, 0, b"city"), text(0, 1, b"n"), text(0, 2, b"day")].concat();
    let row = [text(1, 0, b"K\xf6ln"), number(1, 0, 1.5), number(2, 1, 45_376.0)].concat();

    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let stream = [globals(globals(0).len()), start(0x10), header, row, end.clone()].concat();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    let profile = read("a.xls", file.into_inner().into_inner(), &Settings::default()).unwrap();
    assert_eq!(json(&profile.columns), json(&csv("city,n,day\nKöln,1.5,2024-03-25").columns));
}

#[cfg(feature = "orc")]
#[test]
fn orc_types_and_nulls_are_understood() {
    use std::sync::Arc;

    use arrow::array::*;

    let batch = RecordBatch::try_from_iter([
        ("n", Arc::new(Int32Array::from(vec![Some(-3), None, Some(7)])) as ArrayRef),
        ("x", Arc::new(Float32Array::from(vec![None, Some(1.1), Some(2.0)]))),
        ("word", Arc::new(StringArray::from(vec![Some("ä"), Some("b"), None]))),
        ("ok", Arc::new(BooleanArray::from(vec![true, true, false]))),
    ]);
    let (batch, mut file) = (batch.unwrap(), Vec::new());
    let mut writer = orc_rust::ArrowWriterBuilder::new(&mut file, batch.schema()).try_build().unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    let profile = read("a.orc", file, &Settings::default()).unwrap();
    assert_eq!(json(&profile), json(&csv("n,x,word,ok\n-3,,ä,true\n,1.1,b,true\n7,2,,false")));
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
