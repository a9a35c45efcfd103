//! What single values look like, with their checksums.

use std::net::IpAddr;

use compact_str::CompactString;

/// The digits of a value that has nothing else but spaces, dots and dashes.
fn digits(text: &str) -> Option<Vec<u32>> {
    text.chars().filter(|letter| !" -.".contains(*letter)).map(|letter| letter.to_digit(10)).collect()
}

fn squeezed(text: &str) -> CompactString {
    text.chars().filter(|letter| !" -".contains(*letter)).map(|letter| letter.to_ascii_uppercase()).collect()
}

fn weighed(digits: &[u32], weights: impl IntoIterator<Item = u32>) -> u32 {
    digits.iter().zip(weights).map(|(digit, weight)| digit * weight).sum()
}

fn luhn(digits: &[u32]) -> bool {
    let doubled = |(index, &digit): (usize, &u32)| if index % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
    digits.iter().rev().enumerate().map(doubled).sum::<u32>().is_multiple_of(10)
}

/// Whether a text has this mask, where `9` is a digit and `A` a capital.
pub fn masked(text: &str, mask: &str) -> bool {
    text.len() == mask.len()
        && text.bytes().zip(mask.bytes()).all(|(byte, wanted)| match wanted {
            b'9' => byte.is_ascii_digit(),
            b'A' => byte.is_ascii_uppercase(),
            _ => byte == wanted,
        })
}

pub fn email(text: &str) -> bool {
    let Some((user, (host, top))) = text.split_once('@').and_then(|(user, it)| Some((user, it.rsplit_once('.')?)))
    else {
        return false;
    };
    let only =
        |part: &str, marks: &str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || marks.contains(it));
    only(user, "._%+-'") && only(host, ".-") && top.len() > 1 && top.chars().all(char::is_alphabetic)
        // `logo@2x.png`
        && !matches!(top, "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp")
}

pub fn iban(text: &str) -> bool {
    if !(15..=42).contains(&text.len()) {
        return false;
    }
    let text = squeezed(text);
    let step = |rest: u32, letter: char| letter.to_digit(36).map(|it| (rest * if it > 9 { 100 } else { 10 } + it) % 97);
    text.get(..4).is_some_and(|start| masked(start, "AA99"))
        && text[4..].chars().chain(text[..4].chars()).try_fold(0, step) == Some(1)
}

pub fn card(text: &str) -> bool {
    let Some(digits) = digits(text).filter(|_| !text.contains('.')) else { return false };
    let is_issued = matches!(
        (&digits[..], digits.len()),
        ([4, ..], 16 | 19)
            | ([5, ..] | [2, 2..=7, ..] | [3, 5, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
            | ([6, ..], 16..=19)
    );
    is_issued && luhn(&digits)
}

pub fn ip_address(text: &str) -> bool {
    text.len() > 2 && text.parse::<IpAddr>().is_ok()
}

fn without_extension(text: &str) -> &str {
    text.split(['x', 'e']).next().unwrap_or(text).trim_end()
}

/// Could be dialled. Most numbers could, so this needs a name beside it.
pub fn dialable(text: &str) -> bool {
    (7..=17).contains(&without_extension(text).bytes().filter(u8::is_ascii_digit).count())
        && text.chars().all(|letter| letter.is_ascii_digit() || "+()-./ xet".contains(letter))
}

/// Written as only telephone numbers are.
pub fn phone(text: &str) -> bool {
    const MASKS: &str = "(999) 999-9999|(999)999-9999|999-999-9999|999.999.9999|9-999-999-9999|999-999-999-9999|\
        99 99 99 99 99|(99) 99999-9999|(99) 9999-9999|99 9999-9999|99 99999-9999";
    let text = without_extension(text);
    let is_international = text.starts_with('+') && text.len() > 10 && text.matches('.').count() != 1;
    let has_trunk_code = (text.starts_with('0') || text.starts_with("(0")) && text.len() > 10 && text.contains(' ');
    dialable(text) && (is_international || has_trunk_code || MASKS.split('|').any(|mask| masked(text, mask)))
}

/// A country's personal number.
pub struct Scheme {
    pub country: &'static str,
    pub fits: fn(&str) -> bool,
}

fn checked(text: &str, length: usize, check: impl Fn(&[u32]) -> bool) -> bool {
    text.len() >= length && digits(text).is_some_and(|digits| digits.len() == length && check(&digits))
}

pub const NATIONAL_IDS: [Scheme; 12] = [
    Scheme { country: "US", fits: |it| masked(it, "999-99-9999") && !it.starts_with("000") && &it[4..6] != "00" },
    Scheme { country: "GB", fits: |it| masked(&squeezed(it), "AA999999A") && it.ends_with(['A', 'B', 'C', 'D']) },
    Scheme { country: "CA", fits: |it| checked(it, 9, luhn) },
    Scheme { country: "NL", fits: |it| checked(it, 9, |d| weighed(d, (2..=9).rev()) % 11 == d[8]) },
    Scheme {
        country: "SE",
        fits: |it| checked(it, 10, |d| d[2] < 2 && luhn(d)) || checked(it, 12, |d| d[4] < 2 && luhn(&d[2..])),
    },
    Scheme {
        country: "PL",
        fits: |it| checked(it, 11, |d| weighed(d, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10)),
    },
    Scheme { country: "BR", fits: |it| checked(it, 11, brazilian) },
    Scheme { country: "DE", fits: |it| checked(it, 11, german) },
    Scheme { country: "FR", fits: |it| checked(it, 15, french) },
    Scheme { country: "ES", fits: spanish },
    Scheme { country: "IT", fits: italian },
    Scheme { country: "CN", fits: chinese },
];

fn brazilian(digits: &[u32]) -> bool {
    [9, 10].into_iter().all(|at| weighed(digits, (2..=at + 1).rev()) * 10 % 11 % 10 == digits[at as usize])
}

/// ISO 7064, MOD 11,10.
fn german(digits: &[u32]) -> bool {
    let product = digits[..10].iter().fold(10, |product, digit| ((digit + product + 9) % 10 + 1) * 2 % 11);
    digits[0] != 0 && (11 - product) % 10 == digits[10]
}

fn french(digits: &[u32]) -> bool {
    let rest = digits[..13].iter().fold(0, |rest, digit| (rest * 10 + digit) % 97);
    matches!(digits[0], 1 | 2) && 97 - rest == digits[13] * 10 + digits[14]
}

fn spanish(text: &str) -> bool {
    let mut text = squeezed(text);
    // A foreigner's number starts with a letter that stands for a digit.
    if let Some(digit) = ["X", "Y", "Z"].iter().position(|letter| text.starts_with(letter)) {
        text.replace_range(..1, ["0", "1", "2"][digit]);
    }
    masked(&text, "99999999A")
        && text[..8].parse::<usize>().is_ok_and(|number| b"TRWAGMYFPDXBNJZSQVHLCKE"[number % 23] == text.as_bytes()[8])
}

fn italian(text: &str) -> bool {
    const ODD: [u8; 26] =
        [1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23];
    let worth = |(index, byte): (usize, u8)| {
        let place = byte - if byte.is_ascii_digit() { b'0' } else { b'A' };
        u32::from(if index % 2 == 0 { ODD[usize::from(place)] } else { place })
    };
    masked(text, "AAAAAA99A99A999A")
        && text.bytes().take(15).enumerate().map(worth).sum::<u32>() % 26 == u32::from(text.as_bytes()[15] - b'A')
}

/// ISO 7064, MOD 11-2.
fn chinese(text: &str) -> bool {
    let step = |sum: u32, letter: char| Some((sum * 2 + if letter == 'X' { 10 } else { letter.to_digit(10)? }) % 11);
    text.len() == 18 && text.chars().try_fold(0, step) == Some(1)
}
