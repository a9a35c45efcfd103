//! An MDX query, as the rows that a report takes from it.

use std::borrow::Cow;

use lineal_model::{Fragment, Mappings, Role, RowColumn, Rowset, Snippet, Source, Str, same_name};

use super::references::{Scope, Uses, path};
use super::script::{Statement, definitions};
use super::tokens::{Token, extent, tokens};
use crate::cubes::{Cube, Cubes, Named};

/// How many times the definitions of a `WITH` are read, so that one can use another that comes later.
const ROUNDS: usize = 4;

pub struct Query<'a> {
    cube: Cow<'a, Cube>,
    guessed: bool,
    code: Snippet,
    locals: Named<Uses>,
    /// What it reads and what decides its rows. Its columns are asked for by name.
    pub rows: Rowset,
}

impl<'a> Query<'a> {
    /// `None` if the text names no cube.
    pub fn read(
        code: &Snippet,
        database: Option<&str>,
        parameters: &[(Str, Vec<Source>)],
        (cubes, mappings): (&'a Cubes, &Mappings),
        out: &mut Fragment,
    ) -> Option<Self> {
        let all = tokens(code.text());
        let from = all.windows(2).position(|pair| pair[0].is("from") && pair[1].name().is_some())? + 1;
        let name = all[from].name()?.trim_start_matches('$');
        let (cube, guessed) = match cubes.find(database, name, mappings) {
            Some((cube, guessed)) => (Cow::Borrowed(cube), guessed),
            None => (Cow::Owned(Cube::unknown(database.map(|name| mappings.model(name)), name, out)), false),
        };
        let select = all.iter().position(|token| token.is("select")).filter(|&select| select < from)?;
        let locals = locals(&all[..select], &cube, code, out);

        let scope = Scope { cube: &cube, locals: &locals, code };
        let mut rows = Rowset::default();
        let axes_end =
            all.iter().position(|token| token.is("from") && token.depth == 0).unwrap_or(from - 1).clamp(select, from);
        let end =
            all[from..].iter().position(|token| token.is("cell") && token.depth == 0).map_or(all.len(), |at| from + at);
        for (clause, role) in [
            (&all[select..axes_end], Role::Group),
            (&all[axes_end..from], Role::Filter),
            (&all[from + 1..end.max(from + 1)], Role::Filter),
        ] {
            let uses = scope.uses(clause, out);
            let mut sources: Vec<Source> =
                uses.filters.iter().map(|member| Source::identity(member.key).guessed(guessed)).collect();
            let is_used = |name: &str| uses.parameters.iter().any(|used| same_name(used, name.trim_start_matches('@')));
            sources.extend(parameters.iter().filter(|(name, _)| is_used(name)).flat_map(|(_, sources)| sources));
            rows.influenced_by(&sources, role, Some(code.place(extent(clause))));
            rows.reads.extend(uses.members().map(|member| member.object));
        }
        Some(Self { cube, guessed, code: code.clone(), locals, rows })
    }

    /// The column with this unique name, such as `[Measures].[Sales]` or `[Date].[Calendar].[Year].[MEMBER_CAPTION]`.
    /// `property` is the member property that is wanted of a level.
    pub fn column(&self, unique_name: &str, property: Option<&str>, out: &mut Fragment) -> Option<RowColumn> {
        let all = tokens(unique_name);
        let mut names = path(&all).0;
        names.retain(|name| {
            !name.starts_with("MEMBER_") && !name.starts_with("PARENT_UNIQUE") && *name != "LEVEL_NUMBER"
        });
        let scope = Scope { cube: &self.cube, locals: &self.locals, code: &self.code };
        let property = property
            .or(names.get(3).copied())
            .and_then(|property| scope.resolve(&[names.first()?, property], true, out));
        let uses = property.filter(|uses| !uses.values.is_empty()).or_else(|| scope.resolve(&names, true, out))?;
        let sources = uses.sources().into_iter().map(|source| source.guessed(self.guessed)).collect();
        let place = self.code.text().find(unique_name).map(|at| self.code.place(at..at + unique_name.len()));
        Some(RowColumn { name: unique_name.into(), sources, data_type: None, place })
    }
}

fn locals(with: &[Token], cube: &Cube, code: &Snippet, out: &mut Fragment) -> Named<Uses> {
    let defined = definitions(with);
    let defined = defined.iter().filter_map(|statement| match statement {
        Statement::Member { name, expression, .. } | Statement::Set { name, expression } => Some((*name, *expression)),
        Statement::Assignment { .. } => None,
    });
    let mut locals = Named::default();
    // A definition may take the name of one of the cube's measures and build on it.
    defined
        .clone()
        .filter(|(name, _)| cube.measures.get(name).is_none())
        .for_each(|(name, _)| locals.insert(name, Uses::default()));
    for (name, expression) in std::iter::repeat_n(defined, ROUNDS).flatten() {
        let uses = Scope { cube, locals: &locals, code }.uses(expression, out);
        locals.insert(name, uses);
    }
    locals
}

/// Whether a query is MDX and not SQL, by its axes.
pub fn is_query(text: &str) -> bool {
    tokens(text).windows(3).any(|three| {
        let is_axis = three[1].is("columns") || three[1].is("rows") || three[1].word == super::tokens::Word::Number;
        three[0].is("on") && is_axis && (three[2].is("from") || three[2].is_sign(','))
    })
}
