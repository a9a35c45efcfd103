//! What a column holds when only its name and declared type are known.
//!
//! No values can contradict the name here, so the whole name must be an unmistakable term, at most with words before it
//! that say whose or which it is. `BillingEmail2` is one; `EmailSent`, `HasEmail` and `Address` are not.

use super::SemanticType::{self, *};

/// Each type, the terms that are enough, and those that are enough after a word for a person.
const TERMS: &[(SemanticType, &[&str], &[&str])] = &[
    (Email, &["email", "emailaddress", "emailaddr", "emailadresse", "courriel", "correoelectronico"], &["mail"]),
    (
        Phone,
        &[
            "phone",
            "phonenumber",
            "phoneno",
            "telephone",
            "telephonenumber",
            "mobilenumber",
            "cellphone",
            "msisdn",
            "telefon",
            "telefonnummer",
            "telefono",
            "telefone",
            "telefoonnummer",
        ],
        &["mobile", "tel"],
    ),
    (Card, &["creditcardnumber", "creditcardno", "ccnumber", "kreditkartennummer"], &[]),
    (Iban, &["iban"], &[]),
    (
        NationalId,
        &[
            "ssn",
            "socialsecuritynumber",
            "nationalid",
            "nationalidnumber",
            "nationalinsurancenumber",
            "passportnumber",
            "pesel",
            "personnummer",
            "codicefiscale",
        ],
        &[],
    ),
    (
        PersonName,
        &[
            "firstname",
            "lastname",
            "middlename",
            "givenname",
            "maidenname",
            "surname",
            "forename",
            "vorname",
            "nachname",
            "prenom",
            "prénom",
            "nomdefamille",
            "apellido",
            "apellidos",
            "cognome",
            "sobrenome",
            "voornaam",
            "achternaam",
            "cardholdername",
        ],
        &["fullname", "familyname"],
    ),
    (Address, &["homeaddress"], &["address", "street", "streetaddress", "addressline"]),
    (
        BirthDate,
        &["dob", "birthdate", "birthday", "dateofbirth", "geburtsdatum", "datedenaissance", "geboortedatum"],
        &[],
    ),
    (IpAddress, &[], &["ip", "ipaddress"]),
];
const PEOPLE: &[&str] = &[
    "customer",
    "cust",
    "client",
    "employee",
    "emp",
    "patient",
    "contact",
    "person",
    "member",
    "student",
    "user",
    "passenger",
    "recipient",
    "subscriber",
    "kunden",
];
const SORTS: &[&str] =
    &["home", "work", "mobile", "cell", "primary", "secondary", "alternate", "personal", "billing", "shipping"];

/// The semantic type that a column's name leaves no doubt of, unless its declared type could not hold such values.
pub fn classify_name(name: &str, declared: Option<&str>) -> Option<SemanticType> {
    let letters: String = name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let after = |words: &[&str], text| words.iter().find_map(|word| str::strip_prefix(text, word));
    let personal = after(PEOPLE, &letters);
    let rest = personal.unwrap_or(&letters);
    let is_among = |terms: &[&str]| terms.contains(&rest) || after(SORTS, rest).is_some_and(|it| terms.contains(&it));
    let &(found, ..) =
        TERMS.iter().find(|(_, alone, owned)| is_among(alone) || (personal.is_some() && is_among(owned)))?;
    declared.is_none_or(|declared| can_hold(&declared.to_lowercase(), found)).then_some(found)
}

fn can_hold(declared: &str, found: SemanticType) -> bool {
    let is = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    let is_text = is(&["char", "text", "string", "clob", "inet"]) && !declared.ends_with("(1)");
    is_text
        || match found {
            BirthDate => is(&["date", "time"]),
            Card | NationalId | Phone => is(&["bigint", "int8", "int64", "numeric", "decimal", "number"]),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unmistakable_name_of_a_fitting_type_counts() {
        for (name, declared, expected) in [
            ("E-Mail", None, Email),
            ("CUSTOMER_BILLING_EMAIL_2", Some("nvarchar(200)"), Email),
            ("MobilePhone", Some("TEXT"), Phone),
            ("contact_address", None, Address),
            ("DateOfBirth", Some("date"), BirthDate),
            ("ssn", Some("char(11)"), NationalId),
            ("Prénom", None, PersonName),
        ] {
            assert_eq!(classify_name(name, declared), Some(expected), "{name}");
        }
        for name in
            ["EmailSent", "HasEmail", "email_id", "Address", "StorePhone", "FullName", "ip", "Name", "iphone", ""]
        {
            assert_eq!(classify_name(name, None), None, "{name}");
        }
        for (name, declared) in [("Email", "bit"), ("Phone", "int"), ("Email", "char(1)"), ("Birthday", "boolean")] {
            assert_eq!(classify_name(name, Some(declared)), None, "{name} {declared}");
        }
    }
}
