use lineal_discovery::{Chart, Profile, Profiler, Sampling, Settings, Value};

use crate::{csv, json};

#[test]
fn a_small_table_is_exact() {
    let profile = csv("n,code,lat,lon\n1,AB-1,50,8\n2,CD-2,52.5,13\n2,AB-1,48,11\n5,x,,\noops,,,\n10,,,\n");
    let (n, code) = (json(&profile.columns[0]), json(&profile.columns[1]));
    assert_eq!([&n["count"], &n["invalid"], &n["distinct"], &n["min"], &n["max"]], [5, 1, 4, 1, 10]);
    assert!((profile.columns[0].values.deviation.unwrap() - 13.5_f64.sqrt()).abs() < 1e-12);
    assert_eq!([&n["quantiles"][3]["value"], &n["quantiles"][4]["value"]], [2, 5]);
    assert_eq!([&n["frequent"][0]["value"], &n["top"][1]["value"], &n["bottom"][1]["count"]], [2, 5, 2]);
    assert_eq!(
        profile.columns[0].values.histogram.iter().map(|bin| bin.count).collect::<Vec<_>>(),
        [1, 2, 0, 0, 1, 0, 0, 0, 1]
    );
    assert!(n["exact"].as_object().unwrap().values().all(|exact| exact == true));
    assert_eq!(code["patterns"][0], serde_json::json!({"value": "AA-9", "count": 3}));
    assert_eq!(profile.columns[1].chart, Some(Chart::Bar));
    assert!(profile.warnings[0].contains("`n` has 1 value(s)") && n["example"] == "oops");
    assert_eq!(
        json(&profile.area)["bounds"],
        serde_json::json!({"south": 48.0, "north": 52.5, "west": 8.0, "east": 13.0})
    );
}

/// The numbers below 160,000 in a random order, and as many again that are 7.
fn long(percent: u8) -> Profile {
    let sampling = Sampling { above_rows: 1_000, percent, ..Sampling::default() };
    let mut profiler = Profiler::new(vec!["n".into()], &Settings { sampling, ..Settings::default() });
    let mut numbers: Vec<i64> = (0..160_000).chain(vec![7; 160_000]).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut numbers);
    numbers.into_iter().for_each(|number| profiler.push([Value::Int(number)]));
    profiler.finish()
}

#[test]
fn a_long_column_stays_within_the_stated_errors() {
    for percent in [100, 20] {
        let profile = long(percent);
        let (column, values) = (&profile.columns[0], &profile.columns[0].values);
        assert_eq!((profile.rows, &values.max), (320_000, &Some(Value::Int(159_999))));
        assert!((values.mean.unwrap() - 40_003.25).abs() < 1e-6);
        assert!(!column.exact.distinct && !column.exact.quantiles && !column.exact.frequent);
        assert!(column.distinct.abs_diff(160_000) < 4_000, "{}", column.distinct);
        assert!((json(&values.quantiles[4].value).as_f64().unwrap() - 80_000.0).abs() < 3_200.0);
        assert_eq!(values.frequent[0].value, Value::Int(7));
        assert!(values.frequent[0].count.abs_diff(160_001) < 3_200);
    }
}
