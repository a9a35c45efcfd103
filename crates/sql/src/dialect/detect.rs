//! Weighs which dialect a text is written in.

use std::sync::LazyLock;

use lineal_model::Platform::{self, *};
use rustc_hash::FxHashMap;

/// How much of a text is looked at.
const SAMPLE: usize = 64 * 1024;

/// In the order that settles a tie: the more widely used first, and a dialect before those derived from it.
const PLATFORMS: [Platform; 11] =
    [TSql, Postgres, MySql, Oracle, Snowflake, BigQuery, Redshift, Databricks, DuckDb, Teradata, Sqlite];

/// A weight, the dialects that it counts for, and its signs. A sign is a word, two words joined by `+`, or a word
/// and the `(` or `<` after it. Those in lower case are shapes that [`Scanner`] names.
const SIGNS: &[(u32, &[Platform], &str)] = &[
    (8, &[TSql], "go DBO NOCOUNT NOLOCK SP_EXECUTESQL RAISERROR UNIQUEIDENTIFIER DATETIME2 NONCLUSTERED BEGIN+TRY"),
    (8, &[TSql], "CREATE+PROC OBJECT_ID( OPENJSON( OPENQUERY( ANSI_NULLS SYSNAME @@ROWCOUNT @@FETCH_STATUS"),
    (4, &[TSql], "bracket NVARCHAR( CROSS+APPLY OUTER+APPLY DECLARE+@ OR+ALTER"),
    (3, &[TSql, Redshift], "temp ISNULL("),
    (2, &[TSql, Redshift, Snowflake], "GETDATE( DATEADD( IDENTITY("),
    (2, &[TSql, Redshift, Snowflake, Teradata], "SELECT+TOP"),
    (8, &[Postgres], "JSONB BIGSERIAL TIMESTAMPTZ BYTEA REGCLASS CREATE+EXTENSION RETURNS+TRIGGER SETOF FROM+STDIN"),
    (6, &[Postgres, Redshift], "PLPGSQL SEARCH_PATH PG_CATALOG RAISE+NOTICE OWNER+TO"),
    (3, &[Postgres, DuckDb], "SERIAL DISTINCT+ON GENERATE_SERIES("),
    (3, &[Postgres, DuckDb, Sqlite], "ON+CONFLICT"),
    (2, &[Postgres, Redshift, Snowflake, DuckDb, Databricks], "cast ILIKE"),
    (2, &[Postgres, Redshift, Snowflake, DuckDb], "dollars"),
    (1, &[Postgres, Redshift, DuckDb], "DOUBLE+PRECISION CHARACTER+VARYING"),
    (8, &[MySql], "delimiter AUTO_INCREMENT INNODB MYISAM DUPLICATE+KEY UTF8MB4 CURDATE( MEDIUMINT LONGTEXT TINYINT("),
    (3, &[MySql], "UNSIGNED INSERT+IGNORE RENAME+TABLE STR_TO_DATE( GROUP_CONCAT("),
    (3, &[MySql, Teradata], "HANDLER+FOR"),
    (3, &[MySql, BigQuery, Databricks], "backtick"),
    (8, &[Oracle], "slash VARCHAR2( VARCHAR2 NVARCHAR2( PACKAGE+BODY DBMS_OUTPUT PLS_INTEGER BULK+COLLECT ROWNUM"),
    (4, &[Oracle], "FROM+DUAL SYSTIMESTAMP"),
    (3, &[Oracle, Redshift], "SYSDATE"),
    (3, &[Oracle, Postgres], "ROWTYPE ELSIF"),
    (2, &[Oracle, Snowflake], "NUMBER NUMBER( CONNECT+BY INSERT+ALL"),
    (1, &[Oracle, Snowflake, Redshift, Databricks, Teradata], "NVL( DECODE("),
    (8, &[Snowflake], "FLATTEN( TRANSIENT IFF( SWAP+WITH OBJECT_CONSTRUCT( USE+WAREHOUSE TIMESTAMP_LTZ DYNAMIC+TABLE"),
    (4, &[Snowflake, Databricks], "VARIANT TIMESTAMP_NTZ IDENTIFIER( COPY+INTO"),
    (3, &[Snowflake, DuckDb], "EXCLUDE("),
    (2, &[Snowflake, BigQuery, Databricks, DuckDb, Teradata, Redshift], "QUALIFY"),
    (1, &[Snowflake, BigQuery, Databricks, DuckDb, Postgres, Oracle, MySql, Redshift], "OR+REPLACE"),
    (1, &[Postgres, MySql, Snowflake, BigQuery, Redshift, Databricks, DuckDb, Sqlite], "LIMIT"),
    (2, &[Snowflake, BigQuery, Databricks], "STRING"),
    (8, &[BigQuery], "project INT64 FLOAT64 SAFE_CAST( SAFE_DIVIDE( BIGNUMERIC GENERATE_DATE_ARRAY( _TABLE_SUFFIX"),
    (3, &[BigQuery, Databricks], "ARRAY< STRUCT<"),
    (2, &[BigQuery, Postgres, DuckDb], "UNNEST("),
    (10, &[Redshift], "DISTKEY DISTKEY( SORTKEY SORTKEY( DISTSTYLE SCHEMA+BINDING IAM_ROLE ENCODE+ZSTD AUTO+REFRESH"),
    (8, &[Databricks], "USING+DELTA USING+PARQUET LATERAL+VIEW TBLPROPERTIES( PARTITIONED+BY EXPLODE( ZORDER MAP<"),
    (6, &[Databricks], "OVERWRITE+TABLE COLLECT_LIST( COLLECT_SET( NAMED_STRUCT( ZIP_WITH( STORED+AS"),
    (8, &[DuckDb], "READ_PARQUET( READ_CSV( READ_CSV_AUTO( READ_JSON( HUGEINT LIST_TRANSFORM( STRUCT_PACK( AS+FROM"),
    (5, &[DuckDb], "ALL+BY"),
    (8, &[Teradata], "MULTISET+TABLE VOLATILE+TABLE PRIMARY+INDEX COLLECT+STATISTICS COLLECT+STATS FOR+ACCESS BYTEINT"),
    (8, &[Teradata], "CASESPECIFIC NO+FALLBACK LOGON ERRORCODE"),
    (4, &[Sqlite, Oracle], "ROWID"),
    (4, &[Sqlite, DuckDb], "STRFTIME("),
    (6, &[Sqlite], "KEY+AUTOINCREMENT WITHOUT+ROWID SQLITE_MASTER PRAGMA+FOREIGN_KEYS JULIANDAY( INSERT+OR"),
];

/// For each sign, its number and its row of [`SIGNS`].
static INDEX: LazyLock<FxHashMap<&[u8], (usize, usize)>> = LazyLock::new(|| {
    let signs = SIGNS.iter().enumerate().flat_map(|(row, (_, _, signs))| signs.split(' ').map(move |sign| (sign, row)));
    signs.enumerate().map(|(number, (sign, row))| (sign.as_bytes(), (number, row))).collect()
});

/// A weight for each dialect that the start of `text` shows signs of, outside comments and strings. The heaviest
/// comes first. Each sign counts once, so the weights of a project's files can be added up.
pub fn detect(text: &str) -> Vec<(Platform, u32)> {
    let mut scanner = Scanner { seen: vec![false; INDEX.len()], weights: Default::default() };
    scanner.scan(&text.as_bytes()[..text.len().min(SAMPLE)]);
    let weights = PLATFORMS.into_iter().map(|platform| (platform, scanner.weights[platform as usize]));
    let mut weights: Vec<_> = weights.filter(|&(_, weight)| weight > 0).collect();
    weights.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
    weights
}

struct Scanner {
    seen: Vec<bool>,
    weights: [u32; PLATFORMS.len()],
}

impl Scanner {
    fn note(&mut self, sign: &[u8]) {
        if let Some(&(number, row)) = INDEX.get(sign)
            && !std::mem::replace(&mut self.seen[number], true)
        {
            let (weight, platforms, _) = SIGNS[row];
            platforms.iter().for_each(|&platform| self.weights[platform as usize] += weight);
        }
    }

    fn scan(&mut self, text: &[u8]) {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'@');
        // The word before, a `+`, and the current word.
        let mut pair = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            let through =
                |end: &[u8]| memchr::memmem::find(&rest[1..], end).map_or(rest.len(), |at| at + 1 + end.len());
            let before = at.checked_sub(1).map_or(b'\n', |before| text[before]);
            let alone = |length| before == b'\n' && matches!(rest.get(length), None | Some(b'\n' | b'\r'));
            let (length, shape) = match rest {
                [b' ' | b'\n' | b'\t', ..] => (1, ""),
                [b'-', b'-', ..] | [b'#', b' ', ..] => (through(b"\n"), ""),
                [b'/', b'*', ..] => (through(b"*/"), ""),
                [b'\'', ..] => (through(b"'"), ""),
                [b'"', ..] => (through(b"\""), ""),
                [b'`', ..] => {
                    let length = through(b"`");
                    (length, if rest[..length].contains(&b'.') { "project" } else { "backtick" })
                }
                [b'[', first, ..] if first.is_ascii_alphabetic() && !is_word(&before) && !b")]".contains(&before) => {
                    let length = through(b"]");
                    let is_name = rest[1..length - 1].iter().all(is_word);
                    if is_name { (length, "bracket") } else { (1, "") }
                }
                [b'#', next, ..] if is_word(next) && before == b' ' => (1, "temp"),
                [b':', b':', ..] => (2, "cast"),
                [b'$', b'$', ..] => (2, "dollars"),
                [b'/', ..] if alone(1) => (1, "slash"),
                [first, ..] if is_word(first) => {
                    let length = rest.iter().take_while(|byte| is_word(byte)).count();
                    self.word(&mut pair, &rest[..length], rest[length..].iter().find(|&&byte| byte != b' '));
                    match &pair[..] {
                        b"GO" if alone(2) => (length, "go"),
                        b"DELIMITER" if before == b'\n' && rest.get(10).is_some_and(|next| b"$/;|".contains(next)) => {
                            (length, "delimiter")
                        }
                        _ => (length, ""),
                    }
                }
                _ => {
                    pair.clear();
                    (1, "")
                }
            };
            if !shape.is_empty() {
                self.note(shape.as_bytes());
            }
            at += length;
        }
    }

    /// Notes a word, alone and with the one before, which `pair` holds. It leaves this word in `pair`.
    fn word(&mut self, pair: &mut Vec<u8>, word: &[u8], next: Option<&u8>) {
        pair.push(b'+');
        let own = pair.len();
        pair.extend(word.iter().map(u8::to_ascii_uppercase));
        self.note(if word[0] == b'@' { &pair[..=own] } else { pair });
        pair.drain(..own);
        pair.extend(next.filter(|next| b"(<".contains(next)));
        self.note(pair);
        pair.truncate(word.len());
    }
}
