//! Countries, and the first-level regions of some, by their names and ISO 3166 codes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::names::folded;

/// Each entry has its codes, then its English name, then other names after `=`.
const COUNTRIES: &str = "AD AND Andorra|AE ARE UAE United Arab Emirates|AF AFG Afghanistan|AG ATG Antigua and Barbuda|\
    AI AIA Anguilla|AL ALB Albania=Albanien|AM ARM Armenia|AO AGO Angola|AQ ATA Antarctica|\
    AR ARG Argentina=Argentinien=Argentine|AS ASM American Samoa|AT AUT Austria=Österreich=Autriche=Oostenrijk|\
    AU AUS Australia=Australien=Australie|AW ABW Aruba|AX ALA Åland Islands|AZ AZE Azerbaijan|\
    BA BIH Bosnia and Herzegovina|BB BRB Barbados|BD BGD Bangladesh|\
    BE BEL Belgium=België=Belgique=Belgien=Bélgica=Belgio|BF BFA Burkina Faso|BG BGR Bulgaria=Bulgarien=Bulgarie|\
    BH BHR Bahrain|BI BDI Burundi|BJ BEN Benin|BL BLM Saint Barthélemy|BM BMU Bermuda|BN BRN Brunei=Brunei Darussalam|\
    BO BOL Bolivia|BQ BES Bonaire|BR BRA Brazil=Brasil=Brasilien=Brésil=Brasile|BS BHS Bahamas|BT BTN Bhutan|\
    BV BVT Bouvet Island|BW BWA Botswana|BY BLR Belarus|BZ BLZ Belize|CA CAN Canada=Kanada|CC CCK Cocos Islands|\
    CD COD Democratic Republic of the Congo|CF CAF Central African Republic|CG COG Congo=Republic of the Congo|\
    CH CHE Switzerland=Schweiz=Suisse=Svizzera=Suiza=Suíça=Zwitserland|CI CIV Côte d'Ivoire=Ivory Coast|\
    CK COK Cook Islands|CL CHL Chile=Chili|CM CMR Cameroon|CN CHN China=Chine=Cina|CO COL Colombia|CR CRI Costa Rica|\
    CU CUB Cuba|CV CPV Cabo Verde=Cape Verde|CW CUW Curaçao|CX CXR Christmas Island|CY CYP Cyprus=Zypern=Chypre|\
    CZ CZE Czechia=Czech Republic=Tschechien|DE DEU Germany=Deutschland=Allemagne=Alemania=Germania=Alemanha=Duitsland|\
    DJ DJI Djibouti|DK DNK Denmark=Danmark=Dänemark=Dinamarca=Danimarca=Denemarken|DM DMA Dominica|\
    DO DOM Dominican Republic|DZ DZA Algeria=Algérie|EC ECU Ecuador|EE EST Estonia=Estland|EG EGY Egypt=Ägypten=Égypte|\
    EH ESH Western Sahara|ER ERI Eritrea|ES ESP Spain=España=Spanien=Espagne=Spagna=Espanha=Spanje|ET ETH Ethiopia|\
    FI FIN Finland=Suomi=Finnland=Finlande=Finlandia|FJ FJI Fiji|FK FLK Falkland Islands|FM FSM Micronesia|\
    FO FRO Faroe Islands|FR FRA France=Frankreich=Francia=França=Frankrijk|GA GAB Gabon|\
    GB GBR UK United Kingdom=Great Britain=Großbritannien=Vereinigtes Königreich=Royaume-Uni=Reino Unido=Regno Unito|\
    GD GRD Grenada|GE GEO Georgia|GF GUF French Guiana|GG GGY Guernsey|GH GHA Ghana|GI GIB Gibraltar|GL GRL Greenland|\
    GM GMB Gambia|GN GIN Guinea|GP GLP Guadeloupe|GQ GNQ Equatorial Guinea|GR GRC Greece=Griechenland=Grèce=Grecia|\
    GS SGS South Georgia and the South Sandwich Islands|GT GTM Guatemala|GU GUM Guam|GW GNB Guinea-Bissau|\
    GY GUY Guyana|HK HKG Hong Kong|HM HMD Heard Island and McDonald Islands|HN HND Honduras|HR HRV Croatia=Kroatien|\
    HT HTI Haiti|HU HUN Hungary=Ungarn=Hongrie|ID IDN Indonesia|IE IRL Ireland=Irland=Irlande=Irlanda=Ierland|\
    IL ISR Israel|IM IMN Isle of Man|IN IND India=Indien=Inde|IO IOT British Indian Ocean Territory|IQ IRQ Iraq|\
    IR IRN Iran|IS ISL Iceland|IT ITA Italy=Italia=Italien=Italie|JE JEY Jersey|JM JAM Jamaica|JO JOR Jordan|\
    JP JPN Japan=Japon=Giappone=Japão|KE KEN Kenya|KG KGZ Kyrgyzstan|KH KHM Cambodia|KI KIR Kiribati|KM COM Comoros|\
    KN KNA Saint Kitts and Nevis|KP PRK North Korea=Korea, Democratic People's Republic of|\
    KR KOR South Korea=Korea=Republic of Korea=Korea, Republic of=Südkorea|KW KWT Kuwait|KY CYM Cayman Islands|\
    KZ KAZ Kazakhstan|LA LAO Laos=Lao People's Democratic Republic|LB LBN Lebanon|LC LCA Saint Lucia|\
    LI LIE Liechtenstein|LK LKA Sri Lanka|LR LBR Liberia|LS LSO Lesotho|LT LTU Lithuania=Litauen|\
    LU LUX Luxembourg=Luxemburg=Luxemburgo|LV LVA Latvia=Lettland|LY LBY Libya|MA MAR Morocco=Maroc=Marokko=Marruecos|\
    MC MCO Monaco|MD MDA Moldova|ME MNE Montenegro|MF MAF Saint Martin|MG MDG Madagascar|MH MHL Marshall Islands|\
    MK MKD North Macedonia=Macedonia|ML MLI Mali|MM MMR Myanmar|MN MNG Mongolia|MO MAC Macao=Macau|\
    MP MNP Northern Mariana Islands|MQ MTQ Martinique|MR MRT Mauritania|MS MSR Montserrat|MT MLT Malta|\
    MU MUS Mauritius|MV MDV Maldives|MW MWI Malawi|MX MEX Mexico=Mexiko=Mexique=Messico|MY MYS Malaysia|\
    MZ MOZ Mozambique|NA NAM Namibia|NC NCL New Caledonia|NE NER Niger|NF NFK Norfolk Island|NG NGA Nigeria|\
    NI NIC Nicaragua|NL NLD Netherlands=The Netherlands=Nederland=Holland=Niederlande=Pays-Bas=Países Bajos=Paesi Bassi|\
    NO NOR Norway=Norge=Norwegen=Norvège=Noruega=Norvegia=Noorwegen|NP NPL Nepal|NR NRU Nauru|NU NIU Niue|\
    NZ NZL New Zealand=Neuseeland|OM OMN Oman|PA PAN Panama|PE PER Peru|PF PYF French Polynesia|\
    PG PNG Papua New Guinea|PH PHL Philippines|PK PAK Pakistan|PL POL Poland=Polska=Polen=Pologne=Polonia|\
    PM SPM Saint Pierre and Miquelon|PN PCN Pitcairn|PR PRI Puerto Rico|PS PSE Palestine|PT PRT Portugal=Portogallo|\
    PW PLW Palau|PY PRY Paraguay|QA QAT Qatar|RE REU Réunion|RO ROU Romania=Rumänien=Roumanie|RS SRB Serbia=Serbien|\
    RU RUS Russia=Russian Federation=Russland=Russie=Rusia|RW RWA Rwanda|SA SAU Saudi Arabia|SB SLB Solomon Islands|\
    SC SYC Seychelles|SD SDN Sudan|SE SWE Sweden=Sverige=Schweden=Suède=Suecia=Svezia=Zweden|SG SGP Singapore=Singapur|\
    SH SHN Saint Helena|SI SVN Slovenia=Slowenien|SJ SJM Svalbard and Jan Mayen|SK SVK Slovakia=Slowakei|\
    SL SLE Sierra Leone|SM SMR San Marino|SN SEN Senegal|SO SOM Somalia|SR SUR Suriname|SS SSD South Sudan|\
    ST STP Sao Tome and Principe|SV SLV El Salvador|SX SXM Sint Maarten|SY SYR Syria=Syrian Arab Republic|\
    SZ SWZ Eswatini=Swaziland|TC TCA Turks and Caicos Islands|TD TCD Chad|TF ATF French Southern Territories|\
    TG TGO Togo|TH THA Thailand|TJ TJK Tajikistan|TK TKL Tokelau|TL TLS Timor-Leste=East Timor|TM TKM Turkmenistan|\
    TN TUN Tunisia=Tunisie|TO TON Tonga|TR TUR Türkiye=Turkey=Türkei=Turquie=Turquía|TT TTO Trinidad and Tobago|\
    TV TUV Tuvalu|TW TWN Taiwan|TZ TZA Tanzania|UA UKR Ukraine|UG UGA Uganda|\
    UM UMI United States Minor Outlying Islands|\
    US USA United States=United States of America=U.S.=U.S.A.=Vereinigte Staaten=États-Unis=Estados Unidos=Stati Uniti|\
    UY URY Uruguay|UZ UZB Uzbekistan|VA VAT Vatican City=Holy See|VC VCT Saint Vincent and the Grenadines|\
    VE VEN Venezuela|VG VGB British Virgin Islands|VI VIR United States Virgin Islands|VN VNM Vietnam=Viet Nam|\
    VU VUT Vanuatu|WF WLF Wallis and Futuna|WS WSM Samoa|XK XKX Kosovo|YE YEM Yemen|YT MYT Mayotte|\
    ZA ZAF South Africa=Südafrika|ZM ZMB Zambia|ZW ZWE Zimbabwe";

/// By the code of their country. Parts of the world have none.
const REGIONS: [(&str, &str); 7] = [
    (
        "US",
        "AL Alabama|AK Alaska|AZ Arizona|AR Arkansas|CA California|CO Colorado|CT Connecticut|DE Delaware|\
         DC District of Columbia|FL Florida|GA Georgia|HI Hawaii|ID Idaho|IL Illinois|IN Indiana|IA Iowa|KS Kansas|\
         KY Kentucky|LA Louisiana|ME Maine|MD Maryland|MA Massachusetts|MI Michigan|MN Minnesota|MS Mississippi|\
         MO Missouri|MT Montana|NE Nebraska|NV Nevada|NH New Hampshire|NJ New Jersey|NM New Mexico|NY New York|\
         NC North Carolina|ND North Dakota|OH Ohio|OK Oklahoma|OR Oregon|PA Pennsylvania|PR Puerto Rico|\
         RI Rhode Island|SC South Carolina|SD South Dakota|TN Tennessee|TX Texas|UT Utah|VT Vermont|VA Virginia|\
         WA Washington|WV West Virginia|WI Wisconsin|WY Wyoming",
    ),
    (
        "CA",
        "AB Alberta|BC British Columbia|MB Manitoba|NB New Brunswick|NL Newfoundland and Labrador|NS Nova Scotia|\
         NT Northwest Territories|NU Nunavut|ON Ontario|PE Prince Edward Island|QC Quebec|SK Saskatchewan|YT Yukon",
    ),
    (
        "AU",
        "ACT Australian Capital Territory|NSW New South Wales|NT Northern Territory|QLD Queensland|SA South Australia|\
         TAS Tasmania|VIC Victoria|WA Western Australia",
    ),
    (
        "DE",
        "BW Baden-Württemberg|BY Bavaria=Bayern|BE Berlin|BB Brandenburg|HB Bremen|HH Hamburg|HE Hesse=Hessen|\
         MV Mecklenburg-Vorpommern|NI Lower Saxony=Niedersachsen|NW NRW North Rhine-Westphalia=Nordrhein-Westfalen|\
         RP Rhineland-Palatinate=Rheinland-Pfalz|SL Saarland|SN Saxony=Sachsen|ST Saxony-Anhalt=Sachsen-Anhalt|\
         SH Schleswig-Holstein|TH Thuringia=Thüringen",
    ),
    (
        "FR",
        "ARA Auvergne-Rhône-Alpes|BFC Bourgogne-Franche-Comté|BRE Brittany=Bretagne|CVL Centre-Val de Loire|\
         Corsica=Corse|GES Grand Est|HDF Hauts-de-France|IDF Île-de-France|NOR Normandy=Normandie|\
         NAQ Nouvelle-Aquitaine|OCC Occitanie|PDL Pays de la Loire|PAC Provence-Alpes-Côte d'Azur",
    ),
    ("GB", "ENG England|NIR Northern Ireland|SCT Scotland|WLS Wales"),
    (
        "",
        "Africa|Americas|Asia|APAC Asia Pacific|Caribbean|Central America|EMEA Europe, Middle East and Africa|Europe|\
         LATAM Latin America|Middle East|North America|Oceania|South America",
    ),
];

/// A list of places.
pub struct Atlas {
    /// Codes count only in capitals, or `in`, `no` and `it` would be countries.
    codes: FxHashMap<String, &'static str>,
    names: FxHashMap<String, &'static str>,
}

pub static WORLD: LazyLock<Atlas> = LazyLock::new(|| Atlas::new("", COUNTRIES));
static PARTS: LazyLock<[Atlas; 7]> = LazyLock::new(|| REGIONS.map(|(country, list)| Atlas::new(country, list)));

impl Atlas {
    fn new(country: &str, list: &'static str) -> Self {
        let (mut codes, mut names) = (FxHashMap::default(), FxHashMap::default());
        for entry in list.split('|') {
            let own = entry.split(' ').take_while(|word| word.bytes().all(|byte| byte.is_ascii_uppercase()));
            let spellings = entry[own.clone().map(|code| code.len() + 1).sum()..].split('=');
            let name = spellings.clone().next().unwrap_or_default();
            codes.extend(own.flat_map(|code| [(code.into(), name), (format!("{country}-{code}"), name)]));
            names.extend(spellings.map(|spelling| (key(spelling), name)));
        }
        Self { codes, names }
    }

    pub fn by_name(&self, text: &str) -> Option<&'static str> {
        (text.len() <= 60).then(|| self.names.get(&key(text)).copied())?
    }

    pub fn by_code(&self, text: &str) -> Option<&'static str> {
        self.codes.get(text).copied()
    }

    /// For a column that is known to hold places, where a code may be in small letters.
    pub fn find(&self, text: &str) -> Option<&'static str> {
        self.by_name(text).or_else(|| self.by_code(&text.to_ascii_uppercase()))
    }
}

fn key(name: &str) -> String {
    folded(&name.replace('&', "and")).filter(|letter| letter.is_alphanumeric()).collect()
}

pub fn parts() -> impl DoubleEndedIterator<Item = &'static Atlas> + Clone {
    PARTS.iter()
}

/// The English names of the countries among some values.
pub fn countries(values: &[impl AsRef<str>]) -> Vec<String> {
    sorted(values.iter().filter_map(|text| WORLD.find(text.as_ref())))
}

/// The English names of the regions among some values. `WA` lies in the country that the most values lie in.
pub fn regions(values: &[impl AsRef<str>]) -> Vec<String> {
    let mut parts: Vec<_> = parts().collect();
    parts.sort_by_cached_key(|atlas| values.iter().filter(|text| atlas.find(text.as_ref()).is_none()).count());
    // A bare code that the likeliest country lacks is more often a region that we do not know than another country's.
    let find = |text: &str| {
        parts[0].find(text).or_else(|| (text.len() > 2).then(|| parts.iter().find_map(|it| it.find(text)))?)
    };
    sorted(values.iter().filter_map(|text| find(text.as_ref())))
}

pub fn country_of(region: &str) -> Option<&'static str> {
    WORLD.by_code(REGIONS[parts().position(|atlas| atlas.by_name(region).is_some())?].0)
}

fn sorted(names: impl Iterator<Item = &'static str>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().map(Into::into).collect()
}
