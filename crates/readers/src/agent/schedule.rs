//! A schedule in words.

use super::calls::Call;

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// The schedule that `sp_add_jobschedule` or `sp_add_schedule` makes. `first` is the position of `@enabled`.
pub fn describe(call: &Call, first: usize) -> String {
    let number =
        |name: &str, offset: usize| call.text(name, first + offset).and_then(|text| text.trim().parse::<u32>().ok());
    let (interval, factor) =
        (number("freq_interval", 2).unwrap_or(1), number("freq_recurrence_factor", 6).unwrap_or(1));
    let start = clock(number("active_start_time", 9).unwrap_or(0));
    let when = match number("freq_subday_type", 3).unwrap_or(0) {
        unit @ (2 | 4 | 8) => {
            let unit = ["second", "minute", "hour"][unit.ilog2() as usize - 1];
            let (every, end) =
                (every(number("freq_subday_interval", 4).unwrap_or(1), unit), number("active_end_time", 10));
            match (&*start, end.unwrap_or(235_959)) {
                ("00:00", 235_959) => format!(", every {every}"),
                (_, end) => format!(", every {every} from {start} to {}", clock(end)),
            }
        }
        _ => format!(" at {start}"),
    };
    let mut words = match number("freq_type", 1).unwrap_or(1) {
        4 => format!("Every {}{when}", every(interval, "day")),
        8 => {
            // The designer lists Sunday last.
            let days: Vec<&str> =
                [1, 2, 3, 4, 5, 6, 0].into_iter().filter(|day| interval >> day & 1 == 1).map(|day| DAYS[day]).collect();
            format!("Every {} on {}{when}", every(factor, "week"), days.join(", "))
        }
        16 => format!("Every {} on day {interval}{when}", every(factor, "month")),
        32 => {
            let which = number("freq_relative_interval", 5).and_then(u32::checked_ilog2).unwrap_or(0).min(4);
            let which = ["first", "second", "third", "fourth", "last"][which as usize];
            let day = DAYS.iter().chain(&["day", "weekday", "weekend day"]).nth(interval.saturating_sub(1) as usize);
            format!("Every {} on the {which} {}{when}", every(factor, "month"), day.unwrap_or(&"day"))
        }
        64 => "When SQL Server Agent starts".into(),
        128 => "When the server is idle".into(),
        _ => format!(
            "Once{}{when}",
            number("active_start_date", 7).map(|day| format!(" on {}", date(day))).unwrap_or_default()
        ),
    };
    if let Some(end) = number("active_end_date", 8).filter(|end| (1..99_991_231).contains(end)) {
        words += &format!(", until {}", date(end));
    }
    if number("enabled", 0) == Some(0) {
        words += " (disabled)";
    }
    words
}

fn every(count: u32, unit: &str) -> String {
    if count <= 1 { unit.into() } else { format!("{count} {unit}s") }
}

/// From `HHMMSS`.
fn clock(time: u32) -> String {
    let seconds = if time.is_multiple_of(100) { String::new() } else { format!(":{:02}", time % 100) };
    format!("{:02}:{:02}{seconds}", time / 10_000, time / 100 % 100)
}

/// From `YYYYMMDD`.
fn date(day: u32) -> String {
    format!("{}-{:02}-{:02}", day / 10_000, day / 100 % 100, day % 100)
}
