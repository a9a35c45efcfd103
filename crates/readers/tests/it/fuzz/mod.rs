//! No text in a language that we parse ourselves gives a panic, a hang, a stack overflow or runaway memory.
//!
//! Every case goes through the whole pipeline, and `Estate` fails on a panic that the pipeline caught. Each case is
//! printed before it runs, so with `--nocapture` the last one is the one that hung or took the process down.

mod bombs;
pub mod mutations;

use lineal_model::Platform;
use lineal_readers::{Options, document};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use crate::estate::Estate;
use crate::{cubes, powerbi, reports, ssis};

/// Divides a case into several queries, measures or variables, which know each other as `x0`, `x1` and so on.
const NEXT: &str = "\n~\n";

#[derive(Clone, Copy, Debug)]
enum Language {
    Sql(Platform),
    M,
    Dax,
    Mdx,
    Sas,
    Ssis,
}

impl Language {
    /// Reads the code wherever a file can hold it.
    fn read(self, code: &str) -> Estate {
        let parts = || code.split(NEXT).enumerate().map(|(at, part)| (format!("x{at}"), part));
        let named = || parts().map(|(name, part)| json!({ "name": name, "expression": part })).collect::<Value>();
        let last = format!("x{}", parts().count() - 1);
        match self {
            Self::Sql(platform) => {
                let options = Options { dialects: [("scan".into(), platform)].into(), ..Options::default() };
                Estate::of(vec![document("scan", "a.sql", code)], &options)
            }
            Self::M => powerbi::estate(
                &json!({ "expressions": named(), "tables": [powerbi::table("T", &["a", "Qty"], &last)] }),
            ),
            Self::Dax => {
                let mut model = powerbi::sales(&[]);
                let source = json!({ "type": "calculated", "expression": code.rsplit(NEXT).next() });
                let columns = json!([{ "name": "a", "type": "calculatedTableColumn", "sourceColumn": "[a]" }]);
                model["tables"][0]["measures"] = named();
                model["functions"] = parts()
                    .filter(|part| part.1.contains("=>"))
                    .map(|(name, part)| json!({ "name": name, "expression": part }))
                    .collect();
                let table = json!({ "name": "T", "columns": columns, "partitions": [{ "source": source }] });
                model["tables"].as_array_mut().unwrap().push(table);
                powerbi::estate(&model)
            }
            Self::Mdx => {
                let rows = reports::dataset("D", &escape(code), &[("a", "[Measures].[x0]")]);
                let report = reports::report("OLEDB-MD", "Data Source=a;Initial Catalog=Olap", &rows, "");
                cubes::estate(&escape(code), &[("r.rdl", &report)])
            }
            Self::Sas => Estate::new(&[("job.sas", code)]),
            Self::Ssis => ssis::with_expressions(parts(), &last),
        }
    }
}
