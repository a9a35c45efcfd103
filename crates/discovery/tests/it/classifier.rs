use fastrand::Rng;
use lineal_discovery::SemanticType::{self, *};
use lineal_discovery::{Privacy, classify};

use crate::{csv, json};

/// Fills a mask: `#` is a digit, `?` a small letter, and `L` the Luhn digit of those before it.
fn fill(mask: &str, random: &mut Rng) -> String {
    let mut text = String::new();
    for letter in mask.chars() {
        let digits = text.chars().rev().filter_map(|it| it.to_digit(10)).zip([2, 1].into_iter().cycle());
        let sum: u32 = digits.map(|(digit, weight)| digit * weight / 10 + digit * weight % 10).sum();
        text.push(match letter {
            '#' => random.digit(10),
            '?' => random.lowercase(),
            'L' => char::from_digit((10 - sum % 10) % 10, 10).unwrap(),
            other => other,
        });
    }
    if let Some(account) = text.strip_prefix("DE..") {
        return format!("DE{:02}{account}", 98 - format!("{account}131400").parse::<u128>().unwrap() % 97);
    }
    text
}

/// What a column is, the names that it goes by, and the masks of its values.
const COLUMNS: &[(Option<SemanticType>, &str, &str)] = &[
    (Some(Email), "EmailAddress c1 login", "????.???@example.com|???##@mail.example.org"),
    (Some(Phone), "phone c1 contact", "+49 30 #######|(###) ###-####|020 #### ####"),
    (Some(Phone), "mobile Téléphone TEL_NO", "07#########"),
    (Some(Phone), "MOBILENO contact_no c1", "(###)###-####x####|###.###.####|2#########"),
    (Some(Card), "card_number payment_ref c1", "4### #### #### ###L|51#############L|37############L"),
    (Some(Iban), "IBAN account c1", "DE..##################"),
    (Some(NationalId), "SSN c1", "1##-1#-###1"),
    (Some(NationalId), "sin c1", "1#######L"),
    (Some(PersonName), "LastName last_nm nachname customer_name", "M?????|B????"),
    (Some(PersonName), "name c1", "Maria K????|John S?????|X??? Y???"),
    (Some(PersonName), "c1", "Dr. K???? L????|X???? Schmidt|Q????, Agnès"),
    (Some(Address), "address c1 ship_to", "1## E??? Street|H????straße 1#|1# rue ?????"),
    (Some(BirthDate), "DOB DateOfBirth geburtsdatum", "19##-01-1#"),
    (Some(IpAddress), "client_ip c1", "10.1#.1#.1##|2001:db8::##"),
    (None, "order_number c1 customer_id hotel", "1#########"),
    (None, "invoice c1 id", "1########"),
    (None, "tracking c1 account", "4###############"),
    (None, "imei c1", "35############L"),
    (None, "order_no part", "###-###-####"),
    (None, "version build", "1.#.#.#"),
    (None, "order_date c1 phone_changed address_changed", "202#-01-1#"),
    (None, "email_sent has_phone is_customer_name", "yes|no"),
    (None, "product_name city name birth_city", "Q?????|Z???? ???"),
    (None, "mobile_revenue c1 change", "+1#######.#1"),
    (None, "mac_address c1", "0a:##:##:##:##:##"),
    (None, "cell_count mobile_users birth_weight", "2######|2####"),
    (None, "address_type customer_type_name", "Main O????"),
    (None, "name c1", "Martin X??? GmbH|Q???? and Smith"),
    (None, "icon c1", "????@2x.png"),
    (None, "code c1", "DE####################"),
];

#[test]
fn precision_and_recall_hold_among_look_alikes() {
    let (mut random, mut right, mut claimed, mut present, mut faults) = (Rng::with_seed(3), 0, 0, 0, Vec::new());
    let mut columns = 0;
    for &(truth, names, masks) in COLUMNS {
        let masks: Vec<&str> = masks.split('|').collect();
        for (name, rows) in names.split(' ').flat_map(|name| [10, 30, 100].map(|rows| (name, rows))) {
            let value =
                |row: usize| if row % 20 == 9 { "unknown".into() } else { fill(masks[row % masks.len()], &mut random) };
            let found = classify(name, &(0..rows).map(value).collect::<Vec<String>>(), None).semantic_type;
            columns += 1;
            claimed += u32::from(found.is_some());
            present += u32::from(truth.is_some());
            right += u32::from(found.is_some() && found == truth);
            faults.extend((found != truth).then(|| format!("{name} {masks:?}: {found:?}")));
        }
    }
    println!("{columns} columns: precision {right}/{claimed}, recall {right}/{present}, faults {faults:#?}");
    assert!(right * 100 >= claimed * 98 && right * 100 >= present * 98);
}

#[test]
fn national_ids_are_known_by_their_check_digits() {
    for (locale, valid, invalid) in [
        ("nl-NL", "111222333", "111222334"),
        ("pl-PL", "44051401359", "44051401358"),
        ("de-DE", "86095742719", "86095742718"),
        ("pt-BR", "529.982.247-25", "529.982.247-26"),
        ("fr-FR", "2 55 08 14 168 025 38", "2 55 08 14 168 025 39"),
        ("es-ES", "12345678Z", "12345678A"),
        ("es-ES", "X1234567L", "X1234567A"),
        ("it-IT", "RSSMRA85T10A562S", "RSSMRA85T10A562T"),
        ("sv-SE", "811228-9874", "811228-9875"),
        ("zh-CN", "11010519491231002X", "110105194912310021"),
        ("en-GB", "QQ 12 34 56 C", "QQ 12 34 56 E"),
    ] {
        let found = |value| classify("c", &[value], locale.parse().ok().as_ref()).semantic_type;
        assert_eq!((found(valid), found(invalid)), (Some(NationalId), None), "{locale}");
    }
}

#[test]
fn secrets_are_known_by_name() {
    let found = |name, value| classify(name, &[value], None).privacy;
    for name in ["password", "PasswordHash", "api_key", "access_token"] {
        assert_eq!(found(name, "8cb2237d"), Privacy::Sensitive, "{name}");
    }
    for (name, value) in [("token_type", "bearer"), ("password_changed", "2024-01-02"), ("has_password", "true")] {
        assert_eq!(found(name, value), Privacy::None, "{name}");
    }
}

#[test]
fn a_profile_holds_no_value_of_a_private_column() {
    let rows = (0..9).map(|row| format!("secret{row}@example.com,1987-06-1{row},call {row}\n")).collect::<String>();
    let profile = csv(format!("login,dob,note\n{rows}secret,secret,ask <secret@example.com>.\n"));
    assert!(profile.columns.iter().all(|column| column.privacy == Privacy::Private && column.distinct >= 9));
    let printed = json(&profile).to_string();
    assert!(["secret", "1987", "call"].iter().all(|value| !printed.contains(value)), "{printed}");
}
