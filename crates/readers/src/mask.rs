//! Takes secrets out of a text and leaves the code around them readable.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::format::has_ending;

const MASK: &str = "***";

/// Words that name a secret.
const SECRET: &str = r"(?:pass(?:word|wd|phrase)|pwd|secret|(?:api|access|account|storage|private|signing)[ _-]?key|(?:access|auth|sas|api|bearer|refresh)[ _-]?token|sharedaccesssignature)";

/// A value in a connection string. A quote ends it unless the word goes on.
const VALUE: &str = r#"(?:&quot;(.*?)&quot;|\\"(.*?)\\"|""([^"\n]+)""|"([^";\n<>, ][^"\n]*)"[;"'<]|''([^'\n]+)''|\{([^}\n]*)\}|((?:&#?\w+;|''|["']\w|\\[^"\n]|<[^/\n]|[^;"'<\n\\])+))"#;

/// A string literal of SQL: inside another literal, inside XML, or plain.
const LITERAL: &str = r"N?(?:''([^'\n]+)''|&apos;(.*?)&apos;|'((?:[^'\n]|'')+)')";

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Everywhere,
    /// Where double quotes hold a value and not a column's name.
    NotSql,
    Sas,
}

/// Each rule has a scope and a pattern whose groups are the secrets. `{S}`, `{V}` and `{L}` are the three above.
const RULES: &[(Scope, &str)] = &[
    // Connection strings: the key follows another pair, or opens the string.
    (Scope::NotSql, r#"["'>]{S}={V}"#),
    (Scope::NotSql, r#"[">](?:[\w ]+=[^;"<\n]*;\s*)+{S} *= *{V}|[">]{S} *= *([^;"<\n]+);\s*[\w ]+="#),
    (
        Scope::Everywhere,
        r#"(?:data source|server|host|user|user ?id|user ?name|uid|dsn|provider|driver|database|catalog|accountname|endpoint|security info)[ \t]*=[^\n]{0,600}?;[ \t]*(?:[\w ]{1,20}:[\w ]{0,20})?\w*{S}[ \t]*=[ \t]*{V}"#,
    ),
    (Scope::Everywhere, r"'{S}=((?:[^;'\n]|'')+)[;']"),
    (Scope::Everywhere, r"\b(?:host|hostaddr|port|user|dbname|sslmode)=\S+ +password=([^\s'\x22<]+)"),
    (Scope::Everywhere, r#"://[^/:@\s"'<]+:([^/\s"'<]+)@|(?:[?&]|&amp;)(?:sig|code|key|token|\w*{S})=([^&\s"'<\\]+)"#),
    (Scope::Everywhere, r"\b(?:bearer|authorization\W{1,12}basic) +([\w.~+/=-]{12,})"),
    // SQL: options, variables, and arguments by position.
    (
        Scope::Everywhere,
        r#"{S}\w*["\]`]?(?:[ \t]+(?:(?:as|constant|character)[ \t]+){0,2}\w+(?: ?\([\w ]+\))?(?:[ \t]+not[ \t]+null)?)?\s*(?::=|=>|=|\bdefault\b)\s*{L}"#,
    ),
    (
        Scope::Everywhere,
        r"(?:\b(?:with|encrypted|login|superuser|role \w+|user \w+)\s+|[(,]\s*|user '[^'\n]*'\s+)password\s+{L}",
    ),
    (
        Scope::Everywhere,
        r#"\bidentified\s+(?:with\s+\w+\s+)?by\s+(?:(?:values|password)\s+)?(?:{L}|"([^"\n]+)"|([\w$#]+))"#,
    ),
    (
        Scope::Everywhere,
        r"\bsp_addlinkedsrvlogin\s+(?:[^,@\n]+,\s*){4}{L}|\bsp_addlogin\s+[^,@\n]+,\s*{L}|'\s*;\s*'[^'\n]*'\s*;\s*{L}",
    ),
    (
        Scope::Everywhere,
        r#":setvar[ \t]+\w*{S}\w*[ \t]+(?:"([^"\n]+)"|(\S+))|\bcredentials\s+'([^'\n]+)'|\bsecret_access_key\s+{L}"#,
    ),
    (Scope::Everywhere, r#"(?m:^)conn(?:ect)? +\w+/([^\s@]+)|\.logon +[^,\n]+,([^;\s]+)"#),
    // Command lines.
    (
        Scope::Everywhere,
        r#"(?:\b(?:sqlcmd|bcp|osql)\b[^\n]*? (?-i:-P) ?|/(?:decrypt|password|sourcepassword) +)(?:\\?"([^"\n\\]+)|&quot;(.*?)&quot;|([^\s"'<]+))"#,
    ),
    // JSON, XML attributes and elements, M records, YAML.
    (
        Scope::NotSql,
        r#"{S}"[ \t]*:[ \t]*"((?:[^"\\\n]|\\.)+)"|{S}\w*'?[ \t]*=[ \t]*(?:"((?:[^"\n]|"")+)"[^.]|\\"(.+?)\\"[^.]|&quot;(.+?)&quot;[^.])"#,
    ),
    (Scope::NotSql, r#"<(?:\w+:)?\w*{S}(?: [^<>]*[^/<>])?>([^<]*[^<\s][^<]*)</"#),
    (Scope::NotSql, r#"name="[\w.]*{S}"(?:[^<>]*[^/<>])?>([^<]*[^<\s][^<]*)</"#),
    (Scope::NotSql, r#"(?m:^)[ \t-]*\w*{S}: +([^\s{\[|>][^\n]*)"#),
    // SSIS variables, parameters and configurations that are named as secrets or marked sensitive.
    (
        Scope::NotSql,
        r#"ObjectName(?:="|">)[^"<]*{S}[^"<]*["<][^<>]*>\s*(?:<DTS:Property[^<>]*>[^<]*</DTS:Property>\s*){0,3}<DTS:(?:VariableValue|Property[^<>]*"ParameterValue")(?:[^<>]*[^/<>])?>([^<]+)"#,
    ),
    (
        Scope::NotSql,
        r#"<DTS:VariableValue[^<>]*>([^<]+)</DTS:VariableValue>\s*(?:<DTS:Property[^<>]*>[^<]*</DTS:Property>\s*){0,2}<DTS:Property DTS:Name="ObjectName">[^<]*{S}"#,
    ),
    (
        Scope::NotSql,
        r#"(?:<SSIS:Parameter\s+SSIS:Name="[^"]*{S}[^"]*">\s*<SSIS:Properties>|"Sensitive">1</SSIS:Property>)\s*(?:<SSIS:Property[^<>]*>[^<]*</SSIS:Property>\s*)*?<SSIS:Property\s+SSIS:Name="Value"[^<>]*>([^<]+)"#,
    ),
    (
        Scope::NotSql,
        r#"Path="[^"]*{S}[^"]*"[^<>]*>\s*<ConfiguredValue>([^<]+)|Sensitive="1"(?:[^<>]*[^/<>])?>([^<]*[^<\s][^<]*)</"#,
    ),
    // Power Query keeps typed-in rows as Base64, and old models keep a packed copy of their queries, secrets and all.
    (Scope::NotSql, r#"(?:Binary\.FromText\(\s*|\bMashup=)(?:\\?"|&quot;)*((?:[a-z0-9+/=]|\\/|\\u002b){8,})"#),
    // SAS options and macro variables.
    (
        Scope::Sas,
        r#"\b(?:libname|connect|filename|proc|signon|options?)\b[^;]*?\b(?:\w*password|\w*pass|\w*pw|pwd|using)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s;)&"']+))"#,
    ),
    (Scope::Sas, r#"%let\s+\w*(?:{S}\w*|pw|pass)\s*=\s*["']?([^;"'&\s][^;"']*)|\{sas\w{3}\}(\w+)"#),
];

fn compile(pattern: &str) -> Regex {
    let pattern = pattern.replace("{S}", SECRET).replace("{V}", VALUE).replace("{L}", LITERAL);
    RegexBuilder::new(&pattern).case_insensitive(true).unicode(false).build().expect("the rules are constants")
}

/// Every rule needs one of these, and most texts hold none.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"{S}|://[^/:@\s]+:[^/\s]+@|[?&;](?:sig|code|key|token)=|bearer |authorization\W{1,12}basic|identified|sp_addl|openrowset|credentials|sqlcmd|bcp|osql|/decrypt|\.logon|sensitive|binary\.fromtext|mashup=|conn(?:ect)? +\w+/",
    )
});
static COMPILED: LazyLock<Vec<(Scope, Regex)>> =
    LazyLock::new(|| RULES.iter().map(|&(scope, pattern)| (scope, compile(pattern))).collect());
/// What lies between two literals of a statement that is being built, such as ` + @password + `.
static CONCATENATION: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"^'*\s*(?:(?:\+|\|\||&amp;|&)\s*[@\w(].*(?:\+|\|\||&amp;|&)|(?:\+|\|\|)\s*@.*| (?:\+|\|\|) .*|,\s.*|,.*,)\s*N?'*$",
    )
});

/// The text of the file at `path` with each password, key and token replaced by `***`.
pub fn mask<'a>(path: &str, text: &'a str) -> Cow<'a, str> {
    let (sql, sas) = (
        has_ending(path, crate::sql::SCRIPTS),
        has_ending(path, &["sas", "inc"]) || path.to_lowercase().contains(".egp/"),
    );
    if !sas && !SIGN.is_match(text.as_bytes()) {
        return text.into();
    }
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for (scope, rule) in COMPILED.iter() {
        if *scope == Scope::Everywhere || (*scope == Scope::NotSql && !sql) || (*scope == Scope::Sas && sas) {
            for found in rule.captures_iter(text.as_bytes()) {
                let groups = found.iter().skip(1).flatten().filter(|secret| !CONCATENATION.is_match(secret.as_bytes()));
                secrets.extend(groups.map(|secret| secret.range()).filter(|range| !range.is_empty()));
            }
        }
    }
    secrets.sort_unstable_by_key(|range| range.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for Range { start, end } in secrets {
        if start >= done {
            masked.push_str(&text[done..text.floor_char_boundary(start).max(done)]);
            masked.push_str(MASK);
        }
        done = done.max(text.ceil_char_boundary(end));
    }
    masked.push_str(&text[done..]);
    masked.into()
}
