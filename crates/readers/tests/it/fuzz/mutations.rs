//! Good code, damaged at random.
//!
//! For a long run, `LINEAL_MUTATIONS` sets the rounds for each language and `LINEAL_MUTATION_SEED` the first round's
//! seed. A failure names its seed, which repeats it.

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;
use lineal_model::Platform;

use super::Language;

const MARKS: [&str; 36] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    ".",
    "'",
    "\"",
    "=",
    "-",
    "@",
    "#",
    "%",
    "&",
    ":",
    "*",
    "/*",
    "--",
    "\\",
    "\n",
    "é",
    "İ",
    "𝒳",
    "()",
    "{}",
    "\"\"",
    "0",
    "-1",
    "0.5",
    "1e999",
    "4294967296",
    "9223372036854775807",
    "null",
];

/// `seed` with a few of its words and marks dropped, moved or repeated, or replaced from `donor` or by `words`.
pub fn mutated(seed: &str, donor: &str, words: &[&str], random: &mut Rng) -> String {
    let (mut pieces, donor) = (pieces(seed), pieces(donor));
    for _ in 0..random.usize(1..6) {
        let (at, other) = (random.usize(..=pieces.len()), random.usize(..donor.len()));
        let run = at..(at + random.usize(1..8)).min(pieces.len());
        let next = |wanted: &dyn Fn(usize) -> bool| (at..pieces.len()).find(|&index| wanted(index));
        let (word, mark) = (*random.choice(words).unwrap(), random.choice(MARKS).unwrap());
        // Changes that keep the syntax reach the code behind the parser.
        let call = next(&|index| pieces.get(index + 1) == Some(&"("));
        let literal = next(&|index| pieces[index].starts_with(|first: char| first.is_ascii_digit()));
        let argument = next(&|index| pieces[index] == ",").map(|start| start..argument_end(&pieces, start));
        match (random.u8(..13), call, literal, argument) {
            (0..=2, Some(call), ..) => pieces[call] = word,
            (3, _, Some(literal), _) => pieces[literal] = random.choice(&MARKS[29..]).unwrap(),
            (4, .., Some(argument)) => _ = pieces.drain(argument),
            (5, .., Some(argument)) => _ = pieces.splice(argument, [",", random.choice(&MARKS[26..]).unwrap()]),
            (6, ..) => _ = pieces.drain(run),
            (7, ..) => _ = pieces.splice(at..at, pieces[run].repeat(random.usize(1..20))),
            (8, ..) => _ = pieces.splice(run, donor[other..].iter().copied().take(random.usize(1..30))),
            (9, ..) => _ = pieces.splice(at..at, [" ", word, " "]),
            (10, ..) if random.bool() => pieces.truncate(at),
            (10, ..) => pieces[run].reverse(),
            _ => pieces.insert(at, mark),
        }
    }
    pieces.concat()
}

/// Words and single marks. A name such as `Table.Group` is one word.
fn pieces(mut text: &str) -> Vec<&str> {
    let next = || {
        let is_dotted = text.starts_with(char::is_uppercase);
        let length = text.find(|it: char| !(it.is_alphanumeric() || it == '_' || is_dotted && it == '.'));
        let piece;
        (piece, text) = text.split_at(length.unwrap_or(text.len()).max(text.chars().next()?.len_utf8()));
        Some(piece)
    };
    std::iter::from_fn(next).collect()
}

fn argument_end(pieces: &[&str], comma: usize) -> usize {
    let mut depth = 0;
    let is_end = |&index: &usize| {
        depth +=
            i32::from(matches!(pieces[index], "(" | "{" | "[")) - i32::from(matches!(pieces[index], ")" | "}" | "]"));
        depth < 0 || (depth == 0 && pieces[index] == ",")
    };
    (comma + 1..pieces.len()).find(is_end).unwrap_or(pieces.len())
}

/// The texts of the files under a folder of the repository, in the order of their names.
fn texts(folder: impl AsRef<Path>, ending: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths: BTreeSet<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let read = |path: std::path::PathBuf| match path.extension() {
        _ if path.is_dir() => texts(path, ending),
        Some(own) if own == ending => vec![std::fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(read).collect()
}

/// `parser` is the folder of its source. The words in its strings are those that it treats specially.
fn fuzz(seeds: &[(Language, String)], parser: &str) {
    let source = texts(parser, "rs").concat().replace("\\\"", "").replace("'\"'", "");
    let is_word = |word: &&str| word.len() > 1 && word.chars().all(|it| it.is_alphanumeric() || "._#".contains(it));
    let words =
        source.split('"').skip(1).step_by(2).filter(|text| !text.ends_with('.')).flat_map(str::split_whitespace);
    let words: Vec<&str> = words.filter(is_word).collect::<BTreeSet<_>>().into_iter().collect();

    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (first, rounds) = (setting("LINEAL_MUTATION_SEED", 0), setting("LINEAL_MUTATIONS", 200));
    let (mut failed, mut with_edges) = (Vec::new(), 0);
    for seed in first..first + rounds {
        let mut random = Rng::with_seed(seed);
        let ((language, own), (_, donor)) = (random.choice(seeds).unwrap(), random.choice(seeds).unwrap());
        let code = mutated(own, donor, &words, &mut random);
        println!("seed {seed}");
        match catch_unwind(|| language.read(&code)) {
            Ok(estate) => with_edges += u64::from(!estate.graph.edges.is_empty()),
            Err(_) => failed.push(format!("seed {seed}, {language:?}:\n{code}\n")),
        }
    }
    assert!(failed.is_empty(), "{}", failed.concat());
    assert!(rounds < 100 || with_edges > rounds / 20, "the damage is too great to reach past the parser");
}

fn all(language: Language, seeds: impl IntoIterator<Item = impl Into<String>>) -> Vec<(Language, String)> {
    seeds.into_iter().map(|seed| (language, seed.into())).collect()
}

/// What follows `start` in the example's files of one kind, up to `end`.
fn examples(ending: &str, start: &str, end: &str) -> Vec<String> {
    let text = texts("examples", ending).join("\n\n").replace('\r', "");
    let found: Vec<String> =
        text.split(start).skip(1).filter_map(|rest| rest.split(end).next()).map(Into::into).collect();
    assert!(!found.is_empty(), "the examples have no {start}");
    found
}

#[test]
fn sql() {
    let case = |text: &String| {
        let dialect = text.lines().next().and_then(|line| line.strip_prefix("-- dialect: ")?.parse().ok());
        let code = text.split_inclusive('\n').filter(|line| !line.starts_with("--")).collect();
        (Language::Sql(dialect.unwrap_or(Platform::TSql)), code)
    };
    let seeds: Vec<_> = [texts("tests/sql-cases", "sql"), texts("examples", "sql")].concat().iter().map(case).collect();
    fuzz(&seeds, "crates/sql/src");
}

#[test]
fn m() {
    let steps = [
        r#"Table.ExpandTableColumn(Table.NestedJoin(x0, "Id", #table(type table [Id = text], {{1}}), "Id", "N"), "N", {"Id"}, {"a#(lf)"})"#,
        r#"Table.Group(Table.RenameColumns(x0, List.Zip({{"Day"}, {"D"}})), "D", {{"Qty", each List.Sum([Qty])}})"#,
        r#"Table.Pivot(Table.TransformColumns(x0, {{"Day", Text.From}}), {"a"}, "Day", "Qty", List.Sum)"#,
        r#"let f = (t as table, n) => if n > 0 then @f(Table.Combine({t, t}), n - 1) else try t otherwise null in f(x0, 3)"#,
        r#"Table.SplitColumn(Table.Unpivot(x0, {"Qty", "Price"}, "k", "v"), "k", Splitter.SplitTextByDelimiter(","), 2)"#,
        r#"Table.AddColumn(Table.FirstN(x0, 2), "a", each Text.Middle("é" & Text.From([Id]), 1, 2) & {1..3}{0}? & _[[Id]][Id])"#,
        r#"Sql.Database("s", "dw", [Query = Text.Combine({"SELECT", Text.Replace("é a", "é", "Id"), "FROM Orders"}, " ")])"#,
        r#"Table.PromoteHeaders(Csv.Document(File.Contents("c:\in\" & Text.Start("äb", 1) & ".csv"), [Columns = 3]))"#,
        r#"List.Accumulate(List.Range(Table.ColumnNames(x0), 1, 2), x0, (t, c) => Table.ReplaceValue(t, 1, each [Id], Replacer.ReplaceValue, {c}))"#,
        r#"Table.FromRecords(List.Transform(Excel.Workbook(File.Contents("a.xlsx")){0}[Data][Column1], each [a = _] & [b = 1]))"#,
    ];
    let steps =
        steps.map(|step| format!("Sql.Database(\"s\", \"dw\"){{[Schema=\"dbo\",Item=\"Orders\"]}}[Data]\n~\n{step}"));
    fuzz(
        &all(Language::M, examples("tmdl", "source =", "\n\n").into_iter().chain(steps)),
        "crates/readers/src/powerbi/m",
    );
}

#[test]
fn dax() {
    let formulas = [
        r#"VAR t = TOPN(1, UNION(SUMMARIZE(Orders, Orders[Day].[Year], "a", RANK(ORDERBY([Qty]))), {(1, 2)}), [a], DESC)
        RETURN SWITCH(TRUE(), NOT ISEMPTY(t), SUMX(t, [a]), LOOKUPVALUE('Customers'[Id], [Last], "x"))"#,
        r#"SELECTCOLUMNS(ADDCOLUMNS(CROSSJOIN(VALUES(Orders[Day]), Customers), "b", [Qty] * 2), "a", [b], "c", 1)"#,
        r#"CALCULATETABLE(DATATABLE("a", STRING, {{"x"}}), TREATAS({1}, Orders[Qty]), Orders[Status] IN {1, 2})"#,
        "(t : TABLE, n) => SUMX(t, n)\n~\nx0(FILTER(ALL(Orders), RELATED(Customers[Region]) <> \"\"), Orders[Qty])",
    ];
    let measures = examples("tmdl", "measure ", "\n")
        .into_iter()
        .filter_map(|line| Some(line.split_once('=')?.1.replace("Sales", "Orders")));
    fuzz(&all(Language::Dax, measures.chain(formulas.map(Into::into))), "crates/readers/src/powerbi/dax");
}

#[test]
fn mdx() {
    let code = [
        r#"WITH MEMBER Measures.x0 AS 'Sum(s, [Measures].[Net]) + KpiValue(''Health'')' SET s AS TopCount([Order Date].[Calendar].Members, 3, Measures.Spend)
        SELECT {[Measures].[x0]} ON 0, StrToSet("[Order Date].[Calendar].&[1]" + @Id) ON ROWS FROM (SELECT s ON 0 FROM [Sales]) WHERE (Measures.Total) CELL PROPERTIES VALUE"#,
        r#"CREATE SET s AS {[Order Date].[Calendar].CurrentMember.Properties("Year")}; SCOPE(Measures.Net, s); IF 1 THEN This = Measures.Spend END IF; END SCOPE;"#,
    ];
    let scripts = examples("xmla", "<Text>", "</Text>");
    fuzz(&all(Language::Mdx, scripts.into_iter().chain(code.map(Into::into))), "crates/readers/src/mdx");
}

#[test]
fn sas() {
    let functions = r#"%let a = %substr(äbc, 2, 1) %scan(x y, -1) %sysfunc(tranwrd(é, é, b)) %eval(2 ** 3) %index(é b, b);
        data t; set s(keep = c1-c3 rename = (c1 = d)); array v{2:3} c2-c3; do i = 2 to 3 by 1; &a = v{i}; end; run;"#;
    let programs = crate::sas::PROGRAMS.into_iter().chain([functions]).map(String::from);
    fuzz(&all(Language::Sas, programs.chain(texts("examples", "sas"))), "crates/readers/src/sas");
}

#[test]
fn ssis() {
    let code = [
        r#""é" + RIGHT("0" + (DT_STR, 2, 1252)(3 + 4), 2)
~
"INSERT t (a) SELECT b FROM " + (1 < 2 && !FALSE ? SUBSTRING(@[User::x0], FINDSTRING(@x0, "0", 1), 2) : TOKEN("a\\b", "\\", 2))"#,
        r#"REPLACENULL(#{src.a}, NULL(DT_WSTR, 5)) + (DT_WSTR, 9)(ROUND(-0x10 / 1.5E+1, 2) % 3) + REPLICATE("\x0041", 2)"#,
    ];
    let columns = examples("dtsx", "Expression\">", "<");
    fuzz(&all(Language::Ssis, columns.into_iter().chain(code.map(Into::into))), "crates/readers/src/ssis/expression");
}
