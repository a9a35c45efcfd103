//! The words by which people's names and their addresses are known, in small letters and without accents.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::names::folded;

const GIVEN: &str = "aaron abigail adam adrian adriana agnes agnieszka ahmed aisha alain alan albert alberto alejandra \
    alejandro alessandra alessandro alex alexander alexandra alexandre alexis alfonso alfred alfredo ali alice alicia \
    alison alvaro amanda amber amelia amit amy ana anders andre andrea andreas andres andrew andrzej angel angela \
    angelika angelo anita anja ann anna anne annette anthony antoine antonia antonio arjun arthur ashley astrid barbara \
    barry beatrice beatriz ben benjamin benoit bernard bernd betty beverly birgit bob bradley brandon brenda brian \
    brigitte brittany bruce bruno bryan camila camille carl carla carlo carlos carmen carol carolina caroline carolyn \
    catherine cecilia celine chantal charles charlotte cheryl chiara chloe chris christa christian christina christine \
    christophe christopher claire clara claude claudia claudio colin craig cristina crystal cynthia daan daniel daniela \
    danielle david davide dean debbie deborah debra denis denise dennis derek diana diane diego dieter dirk dolores \
    dominique donald donna doris dorothy douglas dylan edith eduardo edward elena elisa elisabeth elizabeth elke ellen \
    emil emilie emilio emily emma emmanuel enrico enrique eric erica erik erika erin ernst ethan eugene eva evelyn ewa \
    fabio fatima federico felipe felix fernanda fernando fiona frances francesca francesco francis francisco franco \
    francois francoise frank franz frederic friedrich gabriel gabriela gabriele gareth gary geoffrey georg george \
    georges gerald gerard gerhard gianni gilles giorgio giovanna giovanni gisela giulia giulio giuseppe gloria gordon \
    graham gregory guillaume guillermo gunter gustavo guy hannah hans harold harry hassan heather heike heinz helen \
    helena helene helga helmut hendrik henk henri henrique henry herbert holly horst howard hugo ian ignacio ines ingrid \
    irene isabel isabella isabelle ivan jack jacob jacqueline jacques jaime james jamie jan jane janet janice jasmine \
    jason javier jean jeanne jeffrey jennifer jens jeremy jeroen jerome jerry jesse jessica jesus jill joan joana \
    joanna joanne joao joaquin joe joel johan johann johanna johannes john jonas jonathan jorg jorge jose josef joseph \
    josephine joshua joyce juan judith judy jules julia julian juliana julie julien julio jurgen justin karen karin \
    karl katarzyna kate katharina katherine kathleen kathryn katie kayla keith kelly kenneth kerstin kevin kim kimberly \
    klaus krzysztof kurt kyle larry lars laura lauren laurent lawrence lea lena leo leon leonard leonardo leticia liam \
    linda lisa lorenzo lori lotte louis louise luc luca lucas lucia lucie lucy luigi luis luisa luiz lukas luke lynn \
    madeleine magdalena manfred manon manuel manuela marc marcel marcelo marcin marco marcos marcus marek margaret \
    margarita marguerite maria mariana marianne marie marilyn marina mario marion mark markus marta martha martin \
    martina martine mary massimo mateo matheus mathieu mathilde matteo matthew matthias maurice max megan melanie \
    melissa mia michael michel michele michelle miguel mike mohamed mohammed monica monika monique muhammad nancy \
    natalia natalie nathalie nathan neil nicholas nicola nicolas nicole niels nigel nina noah norbert olga oliver \
    olivia olivier omar oscar otto pablo pamela paola paolo pascal patricia patrick paul paula pauline paulo pawel \
    pedro peter petra philip philipp philippe pierre pieter pietro pilar piotr priya rachel rafael rahul rainer raj \
    ralf ralph ramon raquel raul raymond rebecca renate rene ricardo riccardo richard rita robert roberta roberto robin \
    rodrigo roger roland rolf ronald rosa roy ruben rudolf russell ruth ryan sabine sabrina salvatore samantha samuel \
    sandra sanne sara sarah scott sean sebastian sebastien sergio shannon sharon shawn sheila shirley silvia simon \
    simone sofia sonia sonja sophia sophie stacey stefan stefanie stefano stephane stephanie stephen steve steven \
    stuart susan susana susanne suzanne sven sylvia sylvie tammy tanja teresa terry theo theresa therese thiago thierry \
    thijs thomas tiffany tim timothy tina tobias todd tom tomas tomasz tony tracy travis tyler ulrich ursula ute uwe \
    valentina valerie vanessa vera veronica veronique vicente victor vincent vincenzo vitor walter wayne wei wendy \
    werner wilhelm willem william wolfgang xavier yves yvonne zachary zoe";

const FAMILY: &str = "adams ali allen almeida alonso alvarez alves anderson andersson araujo bailey baker bakker \
    barbosa bauer becker bell bennett berg bernard bianchi boer bos braun brooks brown bruno campbell cardoso carter \
    carvalho castro chen clark clarke collins colombo conti cook cooper costa cox cruz davies davis dekker dias diaz \
    dijk dubois dupont durand edwards esposito evans fernandes fernandez ferrari ferreira fischer flores fontaine \
    fournier gallo garcia garnier girard gomes gomez gonzalez greco groot gupta gutierrez hansen harris hartmann \
    hernandez hoffmann howard huang hughes jackson jansen janssen jensen jimenez johansson johnson jones jong kelly \
    khan kim klein koch kowalski kruger kumar lambert lange laurent lee lefebvre leroy lewis li lima liu lopes lopez \
    marino martin martinez martins meijer meyer michel miller mitchell moore morales moreau morel moreno morgan morris \
    mulder muller munoz murphy myers nelson neumann nguyen nielsen nowak oliveira ortiz parker patel pereira perez \
    peterson petit phillips ramirez ramos reed reyes ribeiro ricci richardson richter rivera roberts robinson rodrigues \
    rodriguez rogers romano romero ross rossi roux ruiz russo sanchez sanders santos schafer schmidt schmitt schmitz \
    schneider schroder schulz schwarz scott sharma silva singh smit smith sousa souza stewart taylor thompson torres \
    turner visser vries wagner walker wang ward watson weber williams wilson wolf wright wu yang zhang zimmermann";

const TITLES: &str = "mr mrs ms miss dr prof herr frau mme mlle sr sra srta dott sig dhr mevr";
/// Firms and towns are named after people.
const NO_PERSON: &str = "ltd llc inc plc corp co company group sons and gmbh ag kg kgaa ohg mbh sa sas sarl sl spa srl \
    bv nv ltda cie fils et und bank university school hotel saint st san sao santa port lake fort north south east west";

/// What a street, or a part of a house, is called.
const STREET: &str = "street st road rd avenue ave av lane ln drive dr boulevard blvd way court ct place pl square sq \
    terrace crescent close circle parkway pkwy highway hwy trail alley plaza gardens grove mews row walk parade heights \
    crossing loop suite ste apt apartment flat studio rue chemin impasse allee quai calle avenida avda paseo camino \
    carrer carretera ronda pasaje callejon glorieta rambla alameda via viale piazza corso vicolo strada largo contrada \
    rua praca travessa estrada rodovia quadra ul ulica aleja";
const STREET_ENDINGS: [&str; 22] = [
    "strasse", "str", "weg", "gasse", "platz", "allee", "ring", "damm", "straat", "laan", "plein", "gracht", "singel",
    "dreef", "steeg", "kade", "gatan", "vagen", "gade", "vej", "veien", "katu",
];

type List = LazyLock<FxHashSet<&'static str>>;

static GIVEN_NAMES: List = LazyLock::new(|| GIVEN.split(' ').collect());
static FAMILY_NAMES: List = LazyLock::new(|| FAMILY.split(' ').collect());
static NOT_PEOPLE: List = LazyLock::new(|| NO_PERSON.split(' ').collect());
static STREETS: List = LazyLock::new(|| STREET.split(' ').collect());

fn plain(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { folded(text).collect() }
}

/// Could be what someone is called.
pub fn wordlike(text: &str) -> bool {
    text.len() <= 80 && text.chars().all(|letter| letter.is_alphabetic() || " .,'’-".contains(letter))
}

/// Starts with a title or a common given name, or has several words and ends in a common family name.
/// `Smith, John` is read as `John Smith`.
pub fn known_name(text: &str) -> bool {
    if !wordlike(text) {
        return false;
    }
    let text = plain(text).replace('.', "");
    let parts = text.rsplit(", ").flat_map(|part| part.split(' ')).filter(|word| !word.is_empty());
    let words: Vec<&str> = parts.collect();
    let is_given = |word: &str| word.split('-').next().is_some_and(|first| GIVEN_NAMES.contains(first));
    !words.iter().any(|word| NOT_PEOPLE.contains(word))
        && match words[..] {
            [only] => is_given(only),
            [first, .., last] if words.len() <= 6 => {
                is_given(first) || TITLES.split(' ').any(|title| title == first) || FAMILY_NAMES.contains(last)
            }
            _ => false,
        }
}

/// Has a number and a word for a street, or ends as an address in the United States does.
pub fn street(text: &str) -> bool {
    if text.len() > 160 || !text.contains(' ') || !text.contains(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let is_street = |word: &str| {
        // English words end in `ring` too, but they are not followed by a house's number.
        let ends = |ending: &&str| word.ends_with(ending) && (*ending != "ring" || text.ends_with(char::is_numeric));
        STREETS.contains(word) || STREET_ENDINGS.iter().any(ends)
    };
    let has_zip_code = text.rsplit_once(", ").is_some_and(|(_, end)| super::shapes::masked(end, "AA 99999"));
    has_zip_code || plain(text).split([' ', ',', '.', '\n']).any(is_street)
}
