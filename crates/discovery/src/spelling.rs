//! Numbers, dates and truth values as people write them.

use compact_str::CompactString;
use jiff::civil::{Date, Time};
use unicode_normalization::UnicodeNormalization;

use crate::value::{DAY, SECOND};
use crate::{DateOrder, Decimal, Value};

type Cell<'a> = Value<&'a str>;

/// What stands for "no value" among numbers and dates. Among texts it is a text: NA is also Namibia.
pub fn is_missing(text: &str) -> bool {
    const WORDS: &str = r"na n/a nan null none nil - -- . ? \n #n/a #div/0! #value! #ref! #num! #name? #null!";
    text.len() <= 7 && WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether [`tidied`] could change any part of a text. Nothing below U+0300 combines with the letter before it.
pub fn may_be_untidy(text: &str) -> bool {
    let highest = text.bytes().fold(0, u8::max);
    let has_hard_space = || memchr::memmem::find(text.as_bytes(), "\u{a0}".as_bytes()).is_some();
    highest >= 0xC2 && (has_hard_space() || highest >= 0xCC && !unicode_normalization::is_nfc(text))
}

/// The text with its accents joined to their letters and plain spaces for no-break ones, if it has either.
/// People cannot tell the spellings apart, and do not mean two values by them.
pub fn tidied(text: &str) -> Option<CompactString> {
    let plain = |letter| if letter == '\u{a0}' { ' ' } else { letter };
    (!text.is_ascii() && may_be_untidy(text)).then(|| text.nfc().map(plain).collect())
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
    if let Some(number) = short_number(text.as_bytes(), if decimal == Decimal::Point { b'.' } else { b',' }) {
        return Some(number);
    }
    if let Ok(whole) = text.parse() {
        return Some(Value::Int(whole));
    }
    let plain = if decimal == Decimal::Point { fast_float2::parse(text).ok() } else { None };
    plain.or_else(|| dressed_number(text, decimal)).filter(|number: &f64| number.is_finite()).map(Value::number)
}

/// The usual number, in one pass: up to 15 digits, which a float holds exactly, so that one division rounds rightly.
#[inline]
fn short_number(text: &[u8], mark: u8) -> Option<Cell<'static>> {
    const TENS: [f64; 15] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    if digits.len() > 15 || !digits.first()?.is_ascii_digit() {
        return None;
    }
    let (mut whole, mut places) = (0, None);
    for (index, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            _ if byte == mark && places.is_none() => places = Some(digits.len() - 1 - index),
            _ => return None,
        }
    }
    Some(places.map_or(Value::Int(sign * whole), |places| Value::number((sign * whole) as f64 / TENS[places])))
}

/// A number with groups of thousands, a currency sign, or an accountant's minus.
fn dressed_number(text: &str, decimal: Decimal) -> Option<f64> {
    // Full-width digits, as East Asian keyboards type them.
    if text.contains(|letter| matches!(letter, '０'..='９')) {
        return dressed_number(&text.nfkc().collect::<CompactString>(), decimal);
    }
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
    iso_time(text.as_bytes()).or_else(|| spelled_time(text, order))
}

/// `2024-03-25` or `2024-03-25 13:45:00.123`, as programs write most dates. Every part has its place.
#[inline]
fn iso_time(text: &[u8]) -> Option<Cell<'static>> {
    let read = |digits: &[u8]| {
        digits.iter().try_fold(0, |sum, it| it.is_ascii_digit().then(|| sum * 10 + i64::from(it - b'0')))
    };
    let (&[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2], clock) = text.split_first_chunk()? else { return None };
    let date = Date::new(read(&[c1, c2, y1, y2])? as i16, read(&[m1, m2])? as i8, read(&[d1, d2])? as i8).ok()?;
    let day = date.duration_since(Date::constant(1970, 1, 1)).as_secs() / 86_400 * DAY;
    let &[b' ' | b'T', h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = clock else {
        return clock.is_empty().then_some(Value::Time(day));
    };
    let (hour @ 0..24, minute @ 0..60, second @ 0..60) = (read(&[h1, h2])?, read(&[m1, m2])?, read(&[s1, s2])?) else {
        return None;
    };
    let micros = match rest.strip_suffix(b"Z").unwrap_or(rest) {
        [] => 0,
        [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => read(digits)? * 10_i64.pow(6 - digits.len() as u32),
        _ => return None,
    };
    Some(Value::Time(day + (hour * 3600 + minute * 60 + second) * SECOND + micros))
}

fn spelled_time(text: &str, order: DateOrder) -> Option<Cell<'static>> {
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
