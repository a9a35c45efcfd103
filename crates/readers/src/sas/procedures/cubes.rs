//! PROC OLAP.

use lineal_model::{Draft, Evidence, Fragment, Key, Kind, Role, RowColumn, Rowset, Snippet, Source, Str, same_name};

use super::{Body, every};
use crate::cubes::{Cube, Dimension, Member, Named};
use crate::mdx::{Query, Scope, Uses, tokens};
use crate::sas::knowledge::Shape;
use crate::sas::rows::{add, opaque, through};
use crate::sas::session::Session;
use crate::sas::tokens::{Dataset, Token, extent, inside, is_word, option, value, word_at};

/// A cube's name is unique on its server, whichever folder it is filed in. Its model has the same name, which is
/// where any reader's MDX looks for it.
pub fn element<'f>(path: &str, defined: bool, out: &'f mut Fragment) -> &'f mut Draft {
    let name = path.rsplit('/').next().unwrap_or(path).trim_end_matches("(Cube)");
    let model = out.mention(Key::ROOT, Kind::Model, name).key;
    if defined { out.define(model, Kind::Cube, name) } else { out.mention(model, Kind::Cube, name) }
}

/// The names in the brackets of an option.
fn names<'t>(tokens: &'t [Token], wanted: &str) -> impl Iterator<Item = &'t Token> + use<'t> {
    let list = option(tokens, wanted).unwrap_or_default();
    let list = if list.first().is_some_and(Token::opens) { inside(list) } else { &list[..list.len().min(1)] };
    list.iter().filter(|token| token.name().is_some())
}

/// The statement that defines the thing of this name.
fn definition<'b>(body: Body<'b>, keywords: &'b str, name: &str) -> Option<&'b [Token]> {
    every(body, keywords).find(|tokens| tokens.first().is_some_and(|own| same_name(&own.text, name)))
}

impl Session<'_> {
    /// The rows of an MDX query that PROC SQL passes through. Its measures are its known columns.
    pub fn cube_query(&mut self, code: &Snippet) -> Option<Rowset> {
        let query = Query::read(code, None, &[], (&self.estate.cubes, self.estate.mappings), self.out)?;
        let (mut rows, all) = (opaque(&query.rows), tokens(code.text()));
        let measures = all.windows(3).filter(|three| three[0].name().is_some_and(|own| same_name(own, "measures")));
        for name in measures.filter_map(|three| three[2].name()) {
            if let Some(column) = query.column(&format!("[Measures].[{name}]"), None, self.out) {
                add(&mut rows, RowColumn { name: name.replace(|one| !is_word(one), "_").into(), ..column });
            }
        }
        Some(rows)
    }

    pub(super) fn cube(&mut self, head: &[Token], body: Body) {
        let Some(path) = value(head, "cube") else { return };
        let fact = Dataset::option(head, "fact data");
        if fact.is_none() && every(body, "define").next().is_none() {
            return;
        }
        let draft = element(path, fact.is_some(), self.out).at(self.evidence.place.filter(|_| fact.is_some()));
        let (model, key) =
            (draft.parent, draft.detail("description", value(head, "description desc").unwrap_or_default()).key);
        let mut cube = Cube::new(Vec::new(), Vec::new());
        match fact {
            Some(fact) => self.build((model, key), &fact, body, &mut cube),
            None => cube.external = Some((model, key)),
        }
        self.calculations(key, body, &mut cube);
    }

    fn build(&mut self, (model, key): (Key, Key), fact: &Dataset, body: Body, cube: &mut Cube) {
        let mut fact = self.read(fact);
        // A map reads a hierarchy by this name: `dimension.hierarchy`.
        let mut shape = Shape { open: true, ..Shape::default() };
        for tokens in every(body, "dimension dim").filter(|tokens| !tokens.is_empty()) {
            let (name, place) = (&tokens[0].text, extent(tokens));
            let object = self
                .out
                .define(model, Kind::Dimension, name)
                .at(place)
                .detail("caption", value(tokens, "caption").unwrap_or_default())
                .key;
            let mut rows = fact.clone();
            if let Some(table) =
                Dataset::option(tokens, "dimtbl").map(|table| table.or_in(value(tokens, "dimtablelibref")))
            {
                rows = self.read(&table);
                for (side, option) in [(rows.clone(), "dimkey"), (fact.clone(), "factkey")] {
                    let keys = value(tokens, option).map(|column| self.required(&side, column, place));
                    fact.influenced_by(&keys.unwrap_or_default(), Role::Join, Some(place));
                }
                self.feed(&rows, object, false);
                self.feed(&rows, key, false);
            }
            let mut dimension = Dimension::default();
            for hierarchy in names(tokens, "hierarchies") {
                let Some(own) = definition(body, "hierarchy hier", &hierarchy.text) else { continue };
                self.out.define(object, Kind::Hierarchy, &hierarchy.text).at(extent(own));
                let mut levels: Vec<(Str, Member)> = Vec::new();
                for level in names(own, "levels") {
                    let stated = definition(body, "level", &level.text).unwrap_or(std::slice::from_ref(level));
                    let properties = every(body, "property prop")
                        .filter(|own| value(own, "level").is_some_and(|own| same_name(own, &level.text)));
                    for property in properties {
                        self.member(object, Kind::Attribute, property, &rows, Role::Identity);
                    }
                    let member =
                        Member { key: self.member(object, Kind::Attribute, stated, &rows, Role::Identity), object };
                    dimension.attributes.insert(&level.text, member);
                    levels.push((level.text.clone(), member));
                }
                let sources = levels.iter().map(|(_, level)| Source::identity(level.key)).collect();
                shape.columns.push(RowColumn {
                    name: format!("{name}.{}", hierarchy.text).into(),
                    sources,
                    ..RowColumn::default()
                });
                dimension.hierarchies.insert(&hierarchy.text, levels);
            }
            cube.dimensions.insert(name, dimension);
        }
        for tokens in every(body, "measure").filter(|tokens| !tokens.is_empty()) {
            let member = Member { key: self.member(key, Kind::Measure, tokens, &fact, Role::Aggregation), object: key };
            cube.measures.insert(&tokens[0].text, member);
        }
        self.feed(&fact, key, false);
        self.findings.shapes.insert(key, shape);
    }

    /// A level, property or measure. It reads `COLUMN=`, or else the column of its own name.
    fn member(&mut self, parent: Key, kind: Kind, tokens: &[Token], rows: &Rowset, role: Role) -> Key {
        let (name, place) = (&tokens[0].text, extent(tokens));
        let draft = self.out.define(parent, kind, name).at(place);
        let key = draft.detail("caption", value(tokens, "caption").unwrap_or_default()).key;
        let sources = match value(tokens, "column analysis") {
            Some(column) => self.required(rows, column, place),
            None if kind == Kind::Measure && value(tokens, "level").is_some() => value(tokens, "level")
                .map(|level| self.column(rows, level, place))
                .into_iter()
                .flatten()
                .flat_map(|column| column.sources)
                .collect(),
            None => self.required(rows, name, place),
        };
        through(&sources, role).into_iter().for_each(|source| self.out.derives(source, key, self.evidence.at(place)));
        key
    }

    /// `DEFINE MEMBER '[cube].[Measures].[name]' AS 'MDX'`, and the same for sets.
    fn calculations(&mut self, object: Key, body: Body, cube: &mut Cube) {
        let (mut others, mut measures) = (Named::default(), Vec::new());
        for statement in every(body, "define") {
            let [_, path, _, expression, ..] = statement else { continue };
            let path = tokens(&path.text);
            let Some(name) = path.iter().rev().find_map(|token| token.name()) else { continue };
            if word_at(statement, 0, "member")
                && path.iter().any(|token| token.name().is_some_and(|own| same_name(own, "measures")))
            {
                let key = self
                    .out
                    .define(object, Kind::Measure, name)
                    .at(extent(statement))
                    .detail("expression", expression.text.trim())
                    .key;
                cube.measures.insert(name, Member { key, object });
                measures.push((key, expression));
            } else {
                others.insert(name, Uses::default());
            }
        }
        for (key, expression) in measures {
            let code = self.project.code(expression.text.to_string(), expression.place);
            let all = tokens(code.text());
            // Properties such as FORMAT_STRING follow the first comma.
            let own = all.split(|token| token.is_sign(',') && token.depth == 0).next().unwrap_or_default();
            let uses = Scope { cube, locals: &others, code: &code }.uses(own, self.out);
            uses.fill(key, Evidence::new(key, expression.place), self.out);
        }
    }
}
