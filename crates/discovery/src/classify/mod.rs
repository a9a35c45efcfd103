//! What a column means and how private it is, from its name and a sample of its values.
//!
//! Values that prove themselves, by a checksum or an unmistakable form, need no name. Values that anything could have
//! need one, and a name counts only where the values do not contradict it: `email_sent` holds no addresses.

mod by_name;
mod names;
pub(crate) mod places;
mod shapes;
mod words;

use serde::{Deserialize, Serialize};

use self::SemanticType::*;
pub use self::by_name::classify_name;
use self::names::Name;
pub(crate) use self::names::names_a_date;
use self::places::{Atlas, WORLD};
use crate::{DateOrder, Decimal, Locale, Value, spelling};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SemanticType {
    Email,
    Phone,
    Card,
    Iban,
    NationalId,
    PersonName,
    Address,
    BirthDate,
    IpAddress,
    PostalCode,
    Latitude,
    Longitude,
    Country,
    Region,
}

/// From `Private` on, a profile holds none of the column's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Privacy {
    #[default]
    None,
    /// Identifies someone only together with other columns.
    Candidate,
    Private,
    /// Enough for fraud.
    Sensitive,
}

impl Privacy {
    pub fn hides_values(self) -> bool {
        self >= Privacy::Private
    }
}

impl SemanticType {
    pub(crate) fn is_place(self) -> bool {
        matches!(self, Latitude | Longitude | Country | Region)
    }

    pub fn privacy(self) -> Privacy {
        match self {
            Card | Iban | NationalId => Privacy::Sensitive,
            Email | Phone | PersonName | Address | BirthDate | IpAddress => Privacy::Private,
            PostalCode | Latitude | Longitude => Privacy::Candidate,
            Country | Region => Privacy::None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class {
    pub semantic_type: Option<SemanticType>,
    pub privacy: Privacy,
}

/// Classifies a column by its name and some of its distinct values, as they are spelled.
pub fn classify(name: &str, values: &[impl AsRef<str>], locale: Option<&Locale>) -> Class {
    let values: Vec<&str> = values.iter().map(AsRef::as_ref).filter(|text| !spelling::is_missing(text)).collect();
    let name = Name::new(name);
    let semantic_type = semantic_type(&name, &values, locale);
    let mut privacy = semantic_type.map_or(Privacy::None, SemanticType::privacy);
    // Anything can be a password, so only values that are plainly something else contradict the name.
    let is_other = |text: &&str| text.len() < 4 || spelling::truth(text).is_some() || is_date(text);
    if name.says(names::SECRET) && (!name.is_about || name.says("key")) && !values.iter().all(is_other) {
        privacy = Privacy::Sensitive;
    }
    // Notes and mixed columns have no type, but one address in them is one too many to show.
    let is_break = |letter: char| letter.is_whitespace() || "<>()[],;:\"=".contains(letter);
    let mut words = values
        .iter()
        .filter(|text| text.contains('@'))
        .flat_map(|text| text.split(is_break))
        .map(|word| word.trim_end_matches('.'));
    if privacy < Privacy::Private && words.any(shapes::email) {
        privacy = Privacy::Private;
    }
    Class { semantic_type, privacy }
}

/// Whether one value is enough to tell that it is personal data, and so no column's name.
pub(crate) fn is_personal(text: &str) -> bool {
    [shapes::email, shapes::iban, shapes::card, shapes::phone, shapes::ip_address].iter().any(|fits| fits(text))
        || shapes::NATIONAL_IDS.iter().any(|scheme| (scheme.fits)(text))
}

fn semantic_type(name: &Name, values: &[&str], locale: Option<&Locale>) -> Option<SemanticType> {
    if values.is_empty() {
        return None;
    }
    // Whether this share of the values fits. It stops as soon as that is known.
    let share = |least: f64, fits: &dyn Fn(&str) -> bool| {
        let needed = (values.len() as f64 * least).ceil() as usize;
        let mut counts = values.iter().scan((0, 0), |(hits, misses), text| {
            *(if fits(text) { &mut *hits } else { &mut *misses }) += 1;
            Some((*hits, *misses))
        });
        counts.find(|&(hits, misses)| hits >= needed || misses > values.len() - needed).is_some_and(|it| it.0 >= needed)
    };
    let most = |fits: &dyn Fn(&str) -> bool| share(0.6, fits);
    let named = |words: &str, fits: &dyn Fn(&str) -> bool| name.says(words) && !name.is_about && share(0.5, fits);
    let is_thing = name.says(names::THING);
    let has_digits = |least: usize| move |text: &str| text.bytes().filter(u8::is_ascii_digit).count() >= least;
    let number = |text: &str| spelling::number(text, Decimal::Point).or(spelling::number(text, Decimal::Comma));
    let degrees =
        |limit: f64| move |text: &str| number(text).and_then(|it| it.position()).is_some_and(|it| it.abs() <= limit);
    let is_amount = |text: &str| text.matches('.').count() == 1 && matches!(number(text), Some(Value::Float(_)));
    let is_long_number = |text: &str| has_digits(6)(text) && !is_amount(text) && !is_date(text);
    let is_word = |text: &str| words::wordlike(text) && text.len() > 1 && spelling::truth(text).is_none();
    let is_bare = values.iter().all(|text| number(text).is_some());
    // One number in ten passes a check digit, so it takes several, or fewer where the scheme is the locale's own.
    let is_national_id = |scheme: &shapes::Scheme| {
        let is_local = locale.is_some_and(|locale| locale.country() == scheme.country);
        values.len() >= if is_local || !is_bare { 1 } else { 6 } && share(0.8, &scheme.fits)
    };
    // A third of all pairs of letters are a country's code, and people are called Georgia, so it takes several.
    let lies_in = |atlas: &Atlas, words: &str| {
        named(words, &|text| atlas.find(text).is_some())
            || values.len() >= 3 && !name.names_a_person() && share(0.8, &|text| atlas.by_name(text).is_some())
            || values.len() >= 8 && share(0.95, &|text| atlas.by_code(text).is_some())
    };
    let is_any_region = |text: &str| places::parts().any(|atlas| atlas.find(text).is_some());
    let is_region = || {
        places::parts().any(|atlas| lies_in(atlas, names::REGION))
            || (name.says(names::REGION) && share(0.8, &is_any_region))
    };

    Some(if most(&shapes::email) || named(names::EMAIL, &|text| text.contains('@')) {
        Email
    } else if share(0.3, &shapes::iban) || named(names::IBAN, &has_digits(8)) {
        Iban
    } else if ((!is_thing || values.len() >= 6) && most(&shapes::card)) || named(names::CARD, &has_digits(13)) {
        Card
    } else if most(&shapes::ip_address) && (name.says(names::IP) || !is_thing) {
        IpAddress
    } else if named(names::BIRTH, &|text| is_date(text) || is_date_number(text)) {
        BirthDate
    } else if named(names::PHONE, &|text| shapes::dialable(text) && is_long_number(text)) {
        Phone
    } else if named(names::NATIONAL_ID, &is_long_number)
        || (!is_thing && shapes::NATIONAL_IDS.iter().any(is_national_id))
    {
        NationalId
    } else if !is_thing && !name.says("account") && share(0.4, &shapes::phone) && share(0.8, &shapes::dialable) {
        Phone
    } else if share(if is_thing { 0.9 } else { 0.4 }, &words::street) && !name.says("product item")
        || (!is_thing
            && named(names::ADDRESS, &|text| {
                text.contains(char::is_alphabetic) && text.contains(' ') && !is_date(text)
            }))
    {
        Address
    } else if lies_in(&WORLD, names::COUNTRY) {
        Country
    } else if is_region() {
        Region
    } else if !is_thing
        && (name.names_a_person() || share(if name.says(names::NAME) { 0.15 } else { 0.25 }, &words::known_name))
        && most(&is_word)
    {
        PersonName
    } else if named(names::POSTAL_CODE, &|text| (3..=10).contains(&text.len()) && has_digits(1)(text)) {
        PostalCode
    } else if name.says(names::LATITUDE) && share(0.95, &degrees(90.0)) {
        Latitude
    } else if name.says(names::LONGITUDE) && share(0.95, &degrees(180.0)) {
        Longitude
    } else {
        return None;
    })
}

fn is_date(text: &str) -> bool {
    spelling::time(text, DateOrder::Dmy).or_else(|| spelling::time(text, DateOrder::Mdy)).is_some()
}

/// A date as a spreadsheet's serial number, or as 19801231.
fn is_date_number(text: &str) -> bool {
    matches!(text.parse(), Ok(10_000..50_000 | 19_000_101..21_000_101))
}
