use lineal_discovery::{DataType, DateOrder, Profiler, Settings, Value};

use crate::{csv, json, read};

const CLEAN: &str = "city,amount,day\nZürich,1234.5,2024-01-02\nMünchen,-2,2024-03-25\nKöln,,2024-02-01\n";

#[test]
fn files_as_people_save_them_profile_like_clean_ones() {
    let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        "city;amount;day\r\nZürich;1.234,5;02.01.2024\r\nMünchen;-2;25.03.2024\r\nKöln;;01.02.2024",
        "Sales;;\nExported:;today;\n;;\ncity;amount;day\nZürich;1 234,50;2/1/2024\n\nMünchen;2-;25/3/2024\nKöln;n/a;1/2/2024",
        "\u{feff}sep=|\ncity|amount|day|\nZürich|$1,234.50|1/2/24|\nMünchen|(2)|3/25/24|\nKöln|#N/A|2/1/24|\nTotal|1232.5||",
        "city\tamount\tday\n\tEUR\t\n---\t---\t---\nZürich\t1.2345E3\t02JAN2024\nMünchen\0\t－２.０\tMarch 25, 2024\nKöln\t\t1 Feb 2024",
    ];
    let saved = texts.map(|text| text.as_bytes().to_vec());
    for bytes in saved.into_iter().chain([wide, encoding_rs::WINDOWS_1252.encode(CLEAN).0.to_vec()]) {
        assert_eq!(json(&csv(&bytes).columns), json(&csv(CLEAN).columns), "{}", String::from_utf8_lossy(&bytes));
    }
    let clean = json(&csv(CLEAN));
    assert_eq!((&clean["rows"], &clean["columns"][1]["nulls"]), (&3.into(), &1.into()));
    assert_eq!((&clean["columns"][1]["mean"], &clean["period"]["to"]), (&616.25.into(), &"2024-03-25".into()));
}

#[test]
fn spellings_that_look_alike_are_one_value() {
    let saved = csv("cafe\u{301},n\nSa\u{303}o\u{a0}Paulo,1\n\"São Paulo\",2\n");
    assert_eq!(json(&saved), json(&csv("café,n\nSão Paulo,1\nSão Paulo,2\n")));
}

#[test]
fn serial_numbers_are_dates_only_under_the_name_of_one() {
    let profile = csv(
        "OrderDate,Lieferdatum,sales_to_date,date_key,date\n45376,45376.5,45376,45376,45376\nNA,45000,45000,45000,3\n",
    );
    let largest: Vec<_> = profile.columns.iter().map(|it| it.values.max.as_ref().unwrap().to_string()).collect();
    assert_eq!(largest, ["2024-03-25", "2024-03-25T12:00:00", "45376", "45376", "45376"]);
    assert_eq!(profile.warnings.iter().filter(|it| it.contains("serial dates")).count(), 2);
}

/// Several blocks, with line ends inside quotes, and quotes in bare values that mislead the cutting.
#[test]
fn a_long_file_is_split_as_the_csv_crate_splits_it() {
    let filler = "x".repeat(900);
    let fields = ["a", "", "5\" disk", "\"b,c\"", "\"d\ne\r\nf\"", "\"g \"\"h\"\"\"", "\"i\"j", "Total", &filler];
    let mut random = fastrand::Rng::with_seed(4);
    let mut text = String::from("one,two,three\nv,v,v\n");
    while text.len() < 3_300_000 {
        let [one, two] = [(); 2].map(|()| random.choice(fields).unwrap());
        text += &format!("{one},{two},\"{filler}\n\"{}", random.choice(["\n", "\r\n", "\n\n"]).unwrap());
    }
    text += "v,v,v\n";
    let mut expected = Profiler::new(["one", "two", "three"].map(Into::into).into(), &Settings::default());
    for record in csv::Reader::from_reader(text.as_bytes()).records() {
        expected.push(record.unwrap().iter().map(Value::text));
    }
    assert_eq!(json(&csv(&text)), json(&expected.finish()));

    let message = read("a.csv", format!("{text}1,2,3,4"), &Settings::default()).unwrap_err().to_string();
    assert!(message.starts_with(&format!("line {} has 4", text.lines().count() + 1)), "{message}");
}

#[test]
fn ambiguous_values_are_not_guessed() {
    let text = "day;amount\n01/02/2024;1.234\n03/04/2024;2.500\n";
    let open = csv(text);
    assert!(open.columns.iter().all(|column| column.data_type == DataType::Text));
    assert!(open.warnings[0].contains("date order") && open.warnings[1].contains("decimal mark"));

    let german = Settings { locale: "de-DE".parse().ok(), ..Settings::default() };
    let told = json(&read("a.csv", text, &german).unwrap());
    assert_eq!((&told["period"]["from"], &told["columns"][1]["max"]), (&"2024-02-01".into(), &2500.into()));
    let told = json(&read("a.csv", text, &Settings { date_order: Some(DateOrder::Mdy), ..german }).unwrap());
    assert_eq!(told["period"]["from"], "2024-01-02");
}

#[test]
fn a_late_row_settles_the_order_of_a_long_column() {
    let second =
        |at: u32| format!("01/{:02}/2024 {}:{:02}:{:02}\n", at / 86_400 + 1, at / 3600 % 24, at / 60 % 60, at % 60);
    let profile = csv(format!("at\n{}01/13/2024 1:00 PM\n", (0..101_000).map(second).collect::<String>()));
    assert_eq!(json(&profile)["period"]["to"], "2024-01-13T13:00:00");
    assert!(profile.warnings.is_empty());
}

#[test]
fn headers_are_found_or_made() {
    let names = |text| csv(text).columns.into_iter().map(|column| column.name).collect::<Vec<_>>();
    assert_eq!(names("1,a\n2,b\n"), ["column1", "column2"]);
    assert_eq!(names("ann@example.com,a\nbo@example.com,b\n"), ["column1", "column2"]);
    assert_eq!(names("land,2023,2024\nx,1,2\n"), ["land", "2023", "2024"]);
    assert_eq!(names(",a,a\n0,1,2\n1,1,2\n"), ["column1", "a", "a_2"]);
    assert_eq!(names("a,b,c,d,e\n1,,,,\n2,,,,\n"), ["a", "b", "c", "d", "e"]);
    assert_eq!(csv("amount\n1,5\n2,5\n").columns[0].values.mean, Some(2.0));
    assert_eq!(csv("code\n007\n120\n").columns[0].data_type, DataType::Text);
}

#[test]
fn refusals_name_the_cause() {
    for (bytes, cause) in [
        (&b"a,b\n1,2\n3,4\n5,6,7\n"[..], "line 4 has 3 values"),
        (b"a,b\n1,\"2\n3,4\n", "line 2 has a quote that never closes"),
        (b"", "empty"),
        (b"\n\n", "no rows"),
        (b"$FL2@(#) SPSS", "SPSS data: it is cut short"),
        (b"ORC\0\0\0", "ORC"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"<stata_dta> cut short", "dta"),
        (b"version https://git-lfs.github.com/spec/v1", "LFS"),
    ] {
        let message = read("a.csv", bytes, &Settings::default()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(csv(b"\0\0\0SASHDAT\0").warnings[0].contains("sashdat"));
}

#[test]
fn no_text_makes_the_reader_panic() {
    let pieces = [",", ";", "\n", "\"", "1", "-", ".", "/", "2024", "e9", "é", " ", "Total", "NA", ":", "1e308", "jan"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let text: String = (0..random.usize(..40)).map(|_| random.choice(pieces).unwrap()).collect();
        match read("a.csv", &text, &Settings::default()) {
            Ok(it) => assert!(it.columns.iter().all(|c| c.count + c.nulls + c.invalid == it.rows), "{text:?}"),
            Err(error) => assert!(!error.to_string().contains("reader failed"), "{text:?}"),
        }
    }
}
