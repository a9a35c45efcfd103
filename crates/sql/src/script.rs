//! Parsed SQL, with its statements numbered.

use std::sync::Arc;

use compact_str::format_compact;
use lineal_model::{Diagnostic, Mappings, ObjectName, Platform, Snippet, Str, fold};
use rustc_hash::FxHashMap;

use crate::syntax::{
    Alteration, Body, Destination, Expr, ExprKind, Item, ObjectRef, Query, Relation, RelationKind, Select, Statement,
    StatementKind,
};

/// A SQL text that has been parsed. It depends on no other text, so it can be kept while its document is unchanged.
#[derive(Debug)]
pub struct Script {
    pub(crate) code: Snippet,
    pub(crate) statements: Vec<Statement>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) steps: Arc<Steps>,
    /// The definitions that it runs from constant strings, by where the statement that runs each starts.
    pub(crate) quoted: FxHashMap<u32, Script>,
}

/// The statements that write, return rows or call, by where they start. Each has a name, and a number among those of
/// its routine or script. The number is its identity, which formatting therefore cannot change.
pub(crate) type Steps = FxHashMap<u32, (u32, Str)>;

impl Script {
    /// What cannot be read costs its own statement, and is reported when the script is bound.
    pub fn parse(code: Snippet, platform: Platform, mappings: &Mappings) -> Script {
        let crate::syntax::Parsed { statements, diagnostics } = crate::parse::parse(&code, platform, mappings);
        let mut numbering = Numbering::default();
        numbering.walk(&statements, "");
        let quoted = numbering.quoted.iter().map(|&(start, literal, text)| {
            (start, Script::parse(string_code(&code, literal, text), platform, mappings))
        });
        let (quoted, steps) = (quoted.collect(), Arc::new(numbering.steps));
        Script { code, statements, diagnostics, steps, quoted }
    }

    /// One for each statement that could not be read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

#[derive(Default)]
struct Numbering<'s> {
    steps: Steps,
    quoted: Vec<(u32, &'s Expr, &'s str)>,
    /// By owner. Overloads of a routine are one element, so they share a count.
    counts: FxHashMap<Str, u32>,
}

impl<'s> Numbering<'s> {
    fn walk(&mut self, statements: &'s [Statement], owner: &str) {
        for statement in statements {
            self.quoted
                .extend(quoted_definition(statement).map(|(literal, text)| (statement.span.start, literal, text)));
            if let Some(name) = step_name(statement) {
                let count = self.counts.entry(owner.into()).or_default();
                *count += 1;
                self.steps.insert(statement.span.start, (*count, name));
            }
            match &statement.kind {
                StatementKind::CreateRoutine(routine) if owner.is_empty() && !routine.temporary => {
                    self.walk(&routine.body, &fold(&routine.name.name.to_string()));
                }
                _ => bodies(statement).into_iter().for_each(|body| self.walk(body, owner)),
            }
        }
    }
}

/// The string that a statement runs, if that is a constant that defines something. SSMS scripts objects so.
fn quoted_definition(statement: &Statement) -> Option<(&Expr, &str)> {
    let literal = match &statement.kind {
        StatementKind::Execute(execute) if execute.server.is_none() => &execute.text,
        StatementKind::Call { routine, arguments, .. }
            if runs_text(&routine.name) && routine.name.database.is_none() =>
        {
            &arguments.first()?.value
        }
        _ => return None,
    };
    let ExprKind::Text(text) = &literal.kind else { return None };
    let defines = |word: &str| ["create", "alter"].iter().any(|verb| verb.eq_ignore_ascii_case(word));
    text.lines().any(|line| line.split_whitespace().next().is_some_and(defines)).then_some((literal, text.as_str()))
}

/// Whether a routine runs its first argument as SQL.
pub(crate) fn runs_text(routine: &ObjectName) -> bool {
    let runners = ["sp_executesql", "sp_sqlexec", "exec_ddl_statement", "sysexecsql"];
    runners.iter().any(|runner| runner.eq_ignore_ascii_case(&routine.name.text))
}

/// The text of a string literal as code that knows its place.
pub(crate) fn string_code(code: &Snippet, literal: &Expr, text: &str) -> Snippet {
    let range = literal.span.range();
    let opening = code.text().get(range.clone()).and_then(|text| text.find(['\'', '"'])).filter(|&at| at < 3);
    code.inner(text, range.start + opening.map_or(0, |at| at + 1)..range.end)
}

/// The lists of statements directly inside one.
pub fn bodies(statement: &Statement) -> Vec<&[Statement]> {
    match &statement.kind {
        StatementKind::CreateRoutine(routine) => vec![&routine.body],
        StatementKind::CreatePackage { body, .. }
        | StatementKind::Loop { body, .. }
        | StatementKind::ForEach { body, .. } => vec![body],
        StatementKind::Block { body, handlers } => [body].into_iter().chain(handlers).map(Vec::as_slice).collect(),
        StatementKind::If { branches, otherwise } => {
            branches.iter().map(|(_, body)| body).chain([otherwise]).map(Vec::as_slice).collect()
        }
        _ => Vec::new(),
    }
}

/// The `SELECT` that names a query's columns and holds its `INTO`.
pub(crate) fn first_select(query: &Query) -> Option<&Select> {
    let mut body = &query.body;
    loop {
        body = match body {
            Body::Select(select) => return Some(select),
            Body::Set(branches) => &branches.first()?.1,
            Body::Nested(query) => &query.body,
            Body::Values(_) | Body::Write(_) => return None,
        };
    }
}

/// Whether a `SELECT` only gives values to variables.
pub(crate) fn assigns(select: &Select) -> bool {
    matches!(select.into, Some(Destination::Variables(_)))
        || (!select.items.is_empty() && select.items.iter().all(|item| matches!(item, Item::Assign { .. })))
}

fn step_name(statement: &Statement) -> Option<Str> {
    let on = |verb: &str, object: &ObjectRef| format_compact!("{verb} {}", object.name).trim_end().into();
    let on_relation = |verb: &str, relation: Option<&Relation>| match relation.map(|relation| &relation.kind) {
        Some(RelationKind::Table(table)) => on(verb, table),
        _ => verb.into(),
    };
    Some(match &statement.kind {
        StatementKind::Query(query) => match (&query.body, first_select(query)) {
            (Body::Write(write), _) => step_name(write)?,
            (_, Some(Select { into: Some(Destination::Table { name, .. }), .. })) => on("SELECT INTO", name),
            (_, Some(select)) if assigns(select) => return None,
            _ => "SELECT".into(),
        },
        StatementKind::Insert(insert) => on("INSERT", &insert.table),
        StatementKind::MultiInsert(_) => "INSERT".into(),
        StatementKind::Update(update) => on_relation("UPDATE", update.target.first().map(|join| &join.relation)),
        StatementKind::Delete(delete) => on_relation("DELETE", delete.targets.first()),
        StatementKind::Merge(merge) => on_relation("MERGE", Some(&merge.target)),
        StatementKind::Load { table, .. } => on("LOAD", table),
        StatementKind::Unload { .. } => "UNLOAD".into(),
        StatementKind::CreateTable(create) if create.query.is_some() => on("CREATE TABLE", &create.name),
        StatementKind::CreateView(create) if create.temporary => on("CREATE VIEW", &create.name),
        StatementKind::AlterTable { table, change } => match change {
            Alteration::Rename(_) | Alteration::RenameColumn(..) => on("RENAME", table),
            Alteration::Swap(_) => on("SWAP", table),
            Alteration::SwitchTo(_) => on("SWITCH", table),
            Alteration::AddColumns(_) | Alteration::ChangeColumn(_) | Alteration::DropColumns(_) => return None,
        },
        StatementKind::Call { routine, .. } => on("CALL", routine),
        StatementKind::Execute(_) => "EXECUTE".into(),
        StatementKind::Return(Some(_)) | StatementKind::Yield(_) => "RETURN".into(),
        StatementKind::Assign { targets, .. } => match &targets.first()?[..] {
            [row, column] if row.text.eq_ignore_ascii_case("new") => format_compact!("SET NEW.{}", column.text),
            _ => return None,
        },
        _ => return None,
    })
}
