//! What column names say, in English, German, French, Spanish, Italian, Portuguese and Dutch.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub const EMAIL: &str = "email mail courriel correo emailaddress";
pub const PHONE: &str = "phone telephone tel mobile cell cellphone fax msisdn telefon telefonnummer handy mobil \
    rufnummer portable telefono movil celular telefone telefoon telefoonnummer phonenumber homephone workphone mobilenumber contactnumber";
pub const CARD: &str = "creditcard cardnumber ccnumber pan kreditkarte kartennummer cartebancaire tarjeta";
pub const IBAN: &str = "iban";
pub const NATIONAL_ID: &str = "ssn socialsecurity nationalid nationalidnumber nationalinsurance nino sin bsn dni nie nif \
    cpf pesel personnummer steuerid idnr nir securitesociale codicefiscale passport taxid aadhaar";
pub const PERSON_NAME: &str = "firstname lastname middlename fullname givenname familyname maidenname surname forename \
    fname lname vorname nachname familienname prenom nomdefamille apellido apellidos cognome sobrenome voornaam \
    achternaam cardholder";
pub const NAME: &str = "name nom nombre nome naam";
pub const PERSON: &str = "customer cust client employee emp patient contact person member student user owner manager \
    author passenger recipient driver rep salesperson agent kunde kunden mitarbeiter cliente klant";
pub const ADDRESS: &str = "address addr street addressline adresse anschrift strasse rue direccion calle domicilio \
    indirizzo endereco adres straat shipto billto";
pub const POSTAL_CODE: &str = "zip zipcode postcode postalcode plz postleitzahl codepostal codigopostal cep";
pub const BIRTH: &str = "dob birth birthdate birthday dateofbirth born geburtsdatum geburtstag bday gebdatum naissance nacimiento \
    nascita nascimento geboortedatum";
pub const IP: &str = "ip ipv ipaddress ipaddr";
pub const LATITUDE: &str = "lat latitude breitengrad latitud";
pub const LONGITUDE: &str = "lon lng long longitude langengrad longitud";
pub const SECRET: &str = "password passwd pwd passwordhash passwordsalt passphrase secret token apikey accesskey privatekey \
    passwort kennwort motdepasse contrasena senha wachtwoord";
pub const COUNTRY: &str = "country countries countrycode ctry cntry nation land pays pais paese";
pub const REGION: &str = "state province region territory continent bundesland provincia estado";
/// A name that ends in one of these tells something about its subject, and does not hold it: `phone_type`.
const ABOUT: &str = "type typename kind status flag count total sum amount revenue weight rate users ts timestamp key";
const SHORT: [(&str, &str); 7] = [
    ("nm", "name"),
    ("no", "number"),
    ("nr", "number"),
    ("num", "number"),
    ("nbr", "number"),
    ("dt", "date"),
    ("cnt", "count"),
];
const DATE: &str = "date datetime timestamp datum fecha dob birthdate birthday geburtsdatum geburtstag";
/// Numbers that have to do with a date, and are none.
const NEAR_DATE: &str = "todate id key sk count number days diff offset amount";
/// Things that have names, addresses and numbers, and are not people.
pub const THING: &str = "order invoice sku product item part serial tracking imei version release build transaction ticket \
    ref reference batch file table company store brand city country state county category mac memory web url \
    bestellnummer rechnung artikel commande facture pedido factura";

/// In small letters and without accents.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    // By way of capitals, since that turns ß into ss.
    text.nfd().filter(|&letter| !is_combining_mark(letter)).flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

/// Whether a column's name says that it holds dates: `order_date`, `Lieferdatum`, but not `sales_to_date`.
pub fn names_a_date(name: &str) -> bool {
    let name = Name::new(name);
    (name.says(DATE) || name.words.iter().any(|word| word.ends_with("datum"))) && !name.says(NEAR_DATE)
}

/// The words of a name, and each run of two or three as one word: `DateOfBirth` also gives `dateofbirth`.
pub struct Name {
    words: Vec<String>,
    /// Whether it ends in a word such as `type` or `count`.
    pub is_about: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let (mut spaced, mut letters, mut last) = (String::new(), name.chars().peekable(), ' ');
        while let Some(letter) = letters.next() {
            let starts_word = last.is_lowercase() || letters.peek().is_some_and(|next| next.is_lowercase());
            if letter.is_uppercase() && starts_word {
                spaced.push(' ');
            }
            last = letter;
            spaced.push(letter);
        }
        let spaced: String = folded(&spaced).map(|letter| if letter.is_alphabetic() { letter } else { ' ' }).collect();
        let long = |word| SHORT.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1);
        let single: Vec<&str> = spaced.split_whitespace().map(long).collect();
        let mut words: Vec<String> = (1..=3).flat_map(|length| single.windows(length).map(<[&str]>::concat)).collect();
        // Capitals hide where words meet: `MOBILENO`.
        let unjoined = |word: &str, (short, long): (&str, &str)| Some(format!("{}{long}", word.strip_suffix(short)?));
        words.extend(single.iter().flat_map(|word| SHORT.iter().filter_map(|&pair| unjoined(word, pair))));
        let ends = [1, 2].map(|length| single[single.len().saturating_sub(length)..].concat());
        Self { words, is_about: ABOUT.split(' ').any(|word| ends.iter().any(|end| end == word)) }
    }

    /// Whether the name has one of these words.
    pub fn says(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.words.iter().any(|own| own == word))
    }

    /// Whether it calls the column a person's name: `customer_name`, `CUSTOMERNAME`.
    pub fn names_a_person(&self) -> bool {
        let is_joined =
            |own: &String| own.strip_suffix("name").is_some_and(|who| PERSON.split(' ').any(|it| it == who));
        let is_named = self.says(PERSON_NAME) || (self.says(NAME) && self.says(PERSON));
        !self.is_about && (is_named || self.words.iter().any(is_joined))
    }
}
