//! Numbers, dates and truth values as people write them.

use compact_str::CompactString;
use jiff::civil::{Date, Time};

use crate::value::SECOND;
use crate::{DateOrder, Decimal, Value};

type Cell<'a> = Value<&'a str>;

/// What stands for "no value" among numbers and dates. Among texts it is a text: NA is also Namibia.
pub fn is_missing(text: &str) -> bool {
    const WORDS: &str = r"na n/a nan null none nil - -- . ? \n #n/a #div/0! #value! #ref! #num! #name? #null!";
    text.len() <= 7 && WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

pub fn truth(text: &str) -> Option<Cell<'static>> {
    let is = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (is(["true", "yes"]) || is(["false", "no"])).then(|| Value::Bool(is(["true", "yes"])))
}

/// Digits that would lose something as a number: a leading zero, or their end.
pub fn is_code(text: &str) -> bool {
    text.len() > 1
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && (text.starts_with('0') || text.parse::<i64>().is_err())
}

pub fn number(text: &str, decimal: Decimal) -> Option<Cell<'static>> {
    if let Ok(whole) = text.parse() {
        return Some(Value::Int(whole));
    }
    let plain = if decimal == Decimal::Point { fast_float2::parse(text).ok() } else { None };
    plain.or_else(|| dressed_number(text, decimal)).filter(|number: &f64| number.is_finite()).map(Value::number)
}

/// A number with groups of thousands, a currency sign, or an accountant's minus.
fn dressed_number(text: &str, decimal: Decimal) -> Option<f64> {
    let is_dress = |letter| matches!(letter, '$' | '€' | '£' | '¥' | ' ' | '\u{a0}');
    let text = text.trim_matches(is_dress);
    let negated = (text.strip_prefix(['-', '−']).or(text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let text = negated.unwrap_or(text.strip_prefix('+').unwrap_or(text)).trim_matches(is_dress);
    let (mark, group) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_at(text.find([mark, 'e', 'E']).unwrap_or(text.len()));

    let mut plain = CompactString::default();
    for (index, digits) in whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'', '’']).enumerate() {
        let fits = match index {
            _ if digits.len() == whole.len() => true,
            0 => (1..=3).contains(&digits.len()) && !digits.starts_with('0'),
            _ => digits.len() == 3,
        };
        if !fits || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        plain.push_str(digits);
    }
    if let Some(digits) = fraction.strip_prefix(mark) {
        plain.push('.');
        plain.push_str(digits);
    } else {
        plain.push_str(fraction);
    }
    let number: f64 = fast_float2::parse(plain.as_str()).ok()?;
    Some(if negated.is_some() { -number } else { number })
}

/// A date, with or without a time of day and an offset. `order` decides only where the spelling does not.
pub fn time(text: &str, order: DateOrder) -> Option<Cell<'static>> {
    let mut rest = Cursor(text.as_bytes());
    let date = rest.date(order)?;
    if rest.0.is_empty() {
        return Some(Value::time(date.into()));
    }
    rest.skip(b" T,:")?;
    let clock = rest.clock()?;
    let offset = rest.offset()?;
    let Cell::Time(local) = Value::time(date.to_datetime(clock)) else { return None };
    rest.0.is_empty().then_some(Value::Time(local - offset * SECOND))
}

struct Cursor<'a>(&'a [u8]);

#[derive(Clone, Copy)]
enum Part {
    /// The number, and how many digits it has.
    Digits(i32, usize),
    Month(i32),
}

impl<'a> Cursor<'a> {
    fn take(&mut self, most: usize, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take(most).take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, marks: &[u8]) -> Option<u8> {
        self.take(2, |byte| marks.contains(byte)).first().copied()
    }

    fn digits(&mut self, most: usize) -> Option<(i32, usize)> {
        let digits = self.take(most, u8::is_ascii_digit);
        let number = digits.iter().fold(0, |number, digit| number * 10 + i32::from(digit - b'0'));
        (!digits.is_empty()).then_some((number, digits.len()))
    }

    fn part(&mut self) -> Option<Part> {
        const MONTHS: &str = "january february march april may june july august september october november december";
        if let Some((number, length)) = self.digits(4) {
            return Some(Part::Digits(number, length));
        }
        let word = self.take(9, u8::is_ascii_alphabetic);
        let begins = |month: &str| month.as_bytes().get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let month = MONTHS.split(' ').position(begins).filter(|_| word.len() >= 3)?;
        Some(Part::Month(month as i32 + 1))
    }

    fn date(&mut self, order: DateOrder) -> Option<Date> {
        use Part::{Digits, Month};
        let first = self.part()?;
        let mark = self.skip(b"-/. ");
        let second = self.part()?;
        let is_marked = mark.is_some_and(|mark| mark != b' ') & (self.skip(b"-/., ") == mark);
        let (year, month, day) = match (first, second, self.part()?) {
            (year @ Digits(_, 4), Month(month), Digits(day, 1..=2))
            | (Digits(day, 1..=2), Month(month), year)
            | (Month(month), Digits(day, 1..=2), year) => (year, month, day),
            _ if !is_marked => return None,
            (year @ Digits(_, 4), Digits(month, 1..=2), Digits(day, 1..=2)) => (year, month, day),
            // Dots put the day first everywhere, but 1.2.24 is a version.
            (Digits(day, 1..=2), Digits(month, 1..=2), year @ Digits(_, 4))
            | (Digits(day, 2), Digits(month, 2), year)
                if mark == Some(b'.') =>
            {
                (year, month, day)
            }
            (Digits(left, 1..=2), Digits(right, 1..=2), year) if mark != Some(b'.') => match order {
                DateOrder::Dmy => (year, right, left),
                DateOrder::Mdy => (year, left, right),
            },
            _ => return None,
        };
        let year = match year {
            Digits(year, 4) => year,
            Digits(year, 2) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Date::new(year as i16, month as i8, day as i8).ok()
    }

    fn clock(&mut self) -> Option<Time> {
        let mut hour = self.digits(2)?.0;
        self.skip(b":")?;
        let minute = self.digits(2)?.0;
        let second = if self.skip(b":").is_some() { self.digits(2)?.0 } else { 0 };
        let (fraction, length) = if self.skip(b".,").is_some() { self.digits(9)? } else { (0, 0) };
        self.skip(b" ");
        match self.take(3, u8::is_ascii_alphabetic) {
            b"" | b"Z" | b"z" | b"UTC" | b"GMT" => {}
            b"AM" | b"am" if hour <= 12 => hour %= 12,
            b"PM" | b"pm" if hour <= 12 => hour = hour % 12 + 12,
            _ => return None,
        }
        Time::new(hour as i8, minute as i8, second as i8, fraction * 10_i32.pow(9 - length as u32)).ok()
    }

    /// Seconds east of UTC.
    fn offset(&mut self) -> Option<i64> {
        self.skip(b" ");
        let Some(sign) = self.skip(b"+-") else { return Some(0) };
        let hours = self.digits(2)?.0;
        self.skip(b":");
        let seconds = i64::from(hours * 3600 + self.digits(2).map_or(0, |minutes| minutes.0 * 60));
        Some(if sign == b'-' { -seconds } else { seconds })
    }
}
