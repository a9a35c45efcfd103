//! What column names say, in English, German, French, Spanish, Italian, Portuguese and Dutch.

pub const EMAIL: &str = "email mail courriel correo emailaddress";
pub const PHONE: &str = "phone telephone tel mobile cell cellphone fax msisdn telefon telefonnummer handy mobil \
    rufnummer portable telefono movil celular telefone telefoon telefoonnummer phonenumber homephone workphone";
pub const CARD: &str = "creditcard cardnumber cardno ccnum ccnumber pan kreditkarte kartennummer cartebancaire tarjeta";
pub const IBAN: &str = "iban";
pub const NATIONAL_ID: &str = "ssn socialsecurity nationalid nationalidnumber nationalinsurance nino sin bsn dni nie nif \
    cpf pesel personnummer steuerid idnr nir securitesociale codicefiscale passport taxid aadhaar";
pub const PERSON_NAME: &str = "firstname lastname middlename fullname givenname familyname maidenname surname forename \
    fname lname vorname nachname familienname prenom nomdefamille apellido apellidos cognome sobrenome voornaam \
    achternaam cardholder";
pub const NAME: &str = "name nom nombre nome naam";
pub const PERSON: &str = "customer cust client employee emp patient contact person member student user owner manager \
    author passenger recipient driver kunde kunden mitarbeiter cliente klant";
pub const ADDRESS: &str = "address addr street addressline adresse anschrift strasse rue direccion calle domicilio \
    indirizzo endereco adres straat";
pub const POSTAL_CODE: &str = "zip zipcode postcode postalcode plz postleitzahl codepostal codigopostal cep";
pub const BIRTH: &str = "dob birth birthdate birthday dateofbirth born geburtsdatum geburtstag naissance nacimiento \
    nascita nascimento geboortedatum";
pub const IP: &str = "ip ipv ipaddress ipaddr";
pub const LATITUDE: &str = "lat latitude breitengrad latitud";
pub const LONGITUDE: &str = "lon lng long longitude langengrad longitud";
/// Things that have names, addresses and numbers, and are not people.
pub const THING: &str = "order invoice sku product item part serial tracking imei version build transaction ticket \
    ref reference batch file table company store brand city country state county category mac memory web url \
    bestellnummer rechnung artikel commande facture pedido factura";

/// The words of a name, and each run of two or three as one word: `DateOfBirth` also gives `dateofbirth`.
pub struct Name(Vec<String>);

impl Name {
    pub fn new(name: &str) -> Self {
        let (mut spaced, mut letters, mut last) = (String::new(), name.chars().peekable(), ' ');
        while let Some(letter) = letters.next() {
            let starts_word = last.is_lowercase() || letters.peek().is_some_and(|next| next.is_lowercase());
            if letter.is_uppercase() && starts_word {
                spaced.push(' ');
            }
            last = letter;
            match letter.to_lowercase().next().unwrap_or(letter) {
                'ß' => spaced.push_str("ss"),
                'á' | 'à' | 'ä' | 'ã' => spaced.push('a'),
                'é' | 'è' | 'ê' => spaced.push('e'),
                'ó' | 'ö' => spaced.push('o'),
                'ç' => spaced.push('c'),
                other => spaced.push(if other.is_alphabetic() { other } else { ' ' }),
            }
        }
        let words: Vec<&str> = spaced.split_whitespace().collect();
        Self((1..=3).flat_map(|length| words.windows(length).map(<[&str]>::concat)).collect())
    }

    /// Whether the name has one of these words.
    pub fn says(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.0.iter().any(|own| own == word))
    }

    /// Whether it calls the column a person's name: `customer_name`, `CUSTOMERNAME`.
    pub fn names_a_person(&self) -> bool {
        let is_joined =
            |own: &String| own.strip_suffix("name").is_some_and(|who| PERSON.split(' ').any(|it| it == who));
        self.says(PERSON_NAME) || (self.says(NAME) && self.says(PERSON)) || self.0.iter().any(is_joined)
    }
}
