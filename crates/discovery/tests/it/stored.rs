//! What an agent does with files and with the profiles that it has stored.

use std::path::Path;

use lineal_discovery::{Chart, Error, Privacy, Profile, Settings, is_data_file};

use crate::{csv, json, read};

const TABLE: &str = "login,joined,left,country,n\n\
    a@example.com,1987-06-01,2020-01-01,Deutschland,1.5\n\
    b@example.com,2001-01-01,2021-01-01,FRA,2\n";

#[test]
fn data_files_are_known_by_their_endings() {
    let names = ["a/B.CSV", "b.sas7bdat", "c.zsav", "~$lock.xlsx", "._a.csv", "load.sql", "csv"];
    assert_eq!(names.map(|name| is_data_file(Path::new(name))), [true, true, true, false, false, false, false]);
}

#[test]
fn a_stored_profile_loses_every_trace_of_a_column_that_becomes_private() {
    let stored = json(&csv(TABLE));
    let mut profile: Profile = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((json(&profile), &stored["period"]["column"]), (stored.clone(), &"joined".into()));

    profile.withhold(|column| column.name == "joined" || column.name == "country");
    let left = json(&profile);
    assert!(["1987", "Germany", "FRA"].iter().all(|value| !left.to_string().contains(value)), "{left}");
    assert_eq!((&left["period"]["column"], &left["columns"][4]), (&"left".into(), &stored["columns"][4]));
}

#[test]
fn a_steward_can_keep_the_values_of_a_column() {
    let settings = Settings { not_private: ["login".into()].into(), ..Settings::default() };
    let login = read("a.csv", TABLE, &settings).unwrap().columns.remove(0);
    assert_eq!((login.privacy, login.withheld, login.values.frequent.len()), (Privacy::Private, false, 2));
    assert!(csv(TABLE).columns[0].withheld);
}

#[test]
fn cancelled_work_gives_no_profile() {
    let settings = Settings::default();
    settings.cancel.cancel();
    assert!(matches!(read("a.csv", TABLE, &settings), Err(Error::Cancelled)));
}

#[test]
fn the_area_comes_from_names_and_codes() {
    let area = |text: &str| csv(text).area.map(|it| format!("{} / {}", it.countries.join(","), it.regions.join(",")));
    assert_eq!(area(TABLE).unwrap(), "France,Germany / ");
    assert_eq!(csv(TABLE).columns[3].chart, Some(Chart::Map));
    assert_eq!(area("state\nWA\nTX\n").unwrap(), "United States / Texas,Washington");
    assert_eq!(area("state\nWA\nNSW\n").unwrap(), "Australia / New South Wales,Western Australia");
    assert_eq!(
        area("c\nBayern\nDE-HH\nThüringen\nBerlin\nHessen\n").unwrap(),
        "Germany / Bavaria,Berlin,Hamburg,Hesse,Thuringia"
    );
    for text in ["state\nopen\nOK\nfailed\n", "language\nde\nfr\nit\n", "first_name\nGeorgia\nJordan\nChad\n"] {
        assert_eq!(area(text), None, "{text}");
    }
}
