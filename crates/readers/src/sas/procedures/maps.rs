//! PROC INFOMAPS.

use lineal_model::{Draft, Evidence, Fragment, Key, Kind, Role, RowColumn, Rowset, Source, Str, fold, same_name};

use super::{Body, cubes};
use crate::sas::codes::UNKNOWN;
use crate::sas::knowledge::Shape;
use crate::sas::rows::through;
use crate::sas::session::Session;
use crate::sas::tokens::{Dataset, Token, extent, inside, is_word, option, value, word_at};

/// A name as the INFOMAPS engine gives it to a program.
fn sas_name(name: &str) -> String {
    name.trim().replace(|one| !is_word(one), "_")
}

pub fn element<'f>(folder: &str, name: &str, defined: bool, out: &'f mut Fragment) -> &'f mut Draft {
    let folder = out
        .mention(
            Key::ROOT,
            Kind::Folder,
            Some(folder.trim_end_matches('/')).filter(|own| !own.is_empty()).unwrap_or("/"),
        )
        .key;
    let identity = fold(&sas_name(name));
    if defined {
        out.define_as(folder, Kind::Map, name, &identity)
    } else {
        out.mention_as(folder, Kind::Map, name, &identity)
    }
}

/// The data item or filter that has this id.
pub fn member(map: Key, kind: Kind, id: &str, out: &mut Fragment) -> Key {
    out.mention(map, kind, &sas_name(id)).key
}

/// The map that is being built.
struct Map {
    key: Key,
    /// By id. A cube's rows are its hierarchies, with its measures unlisted.
    sources: Vec<(Str, Rowset)>,
    /// Its data items, by id.
    items: Rowset,
}

/// The parts of a name such as `"Orders".amount`.
fn path(tokens: &[Token]) -> Vec<&str> {
    let length =
        tokens.chunks(2).position(|pair| pair.get(1).is_none_or(|dot| !dot.is_sign('.'))).map_or(0, |at| at + 1);
    tokens.iter().step_by(2).take(length).map(|token| token.text.as_str()).collect()
}

impl Session<'_> {
    pub(super) fn maps(&mut self, head: &[Token], body: Body) {
        let mut open: Option<Map> = None;
        for &tokens in body {
            if let [verb, noun, name, rest @ ..] = tokens
                && noun.is("infomap")
                && verb.among("new open update")
            {
                let folder = value(rest, "mappath").or(value(head, "mappath")).unwrap_or("/");
                let draft = element(folder, &name.text, !verb.is("update"), self.out).at(self.evidence.place);
                let key = draft.detail("description", value(rest, "description").unwrap_or_default()).key;
                let items = if verb.is("update") {
                    Rowset { columns: Vec::new(), ..self.shape(key, Kind::DataItem) }
                } else {
                    Rowset::default()
                };
                open = Some(Map { key, sources: Vec::new(), items });
            } else if let Some(map) = open.as_mut().filter(|_| tokens[0].is("insert") && tokens.len() > 2) {
                self.evidence = Evidence::new(map.key, extent(tokens));
                self.insert(map, &fold(&tokens[1].text), &tokens[2..]);
                let shape = Shape {
                    name: Str::default(),
                    columns: map.items.columns.clone(),
                    open: !map.items.open.is_empty(),
                };
                self.findings.shapes.insert(map.key, shape);
            }
        }
    }

    fn insert(&mut self, map: &mut Map, what: &str, tokens: &[Token]) {
        let (place, name, id) = (extent(tokens), value(tokens, "name"), value(tokens, "id"));
        let code = |names: &str| option(tokens, names).map(inside).and_then(<[Token]>::first);
        match what {
            "datasource" => self.data_source(map, tokens),
            "dataitem" => {
                let column = option(tokens, "column measure hierarchy").map(path).unwrap_or_default();
                let sources = match code("expression") {
                    Some(expression) => through(&self.mentioned(map, expression), Role::Transformation),
                    None => self.physical(map, &column, place),
                };
                let Some(name) = name.or(column.last().copied()).or(id) else { return };
                let key = self.data_item(map, name, id.unwrap_or(name), &sources);
                if let Some(draft) = self.out.element(key) {
                    draft.detail("expression", code("expression").map_or("", |code| &code.text));
                    draft.detail("description", value(tokens, "description").unwrap_or_default());
                }
            }
            "filter" => {
                let Some((name, condition)) = name.or(id).zip(code("condition")) else { return };
                let draft = self.out.define_as(map.key, Kind::Filter, name, &fold(&sas_name(id.unwrap_or(name))));
                let key = draft.at(place).detail("expression", condition.text.as_str()).key;
                for source in through(&self.mentioned(map, condition), Role::Condition) {
                    self.out.derives(source, key, self.evidence.at(condition.place));
                }
            }
            "relationship" => {
                for source in code("condition").map(|condition| self.mentioned(map, condition)).unwrap_or_default() {
                    self.out.influences(source.key, Role::Join, map.key, self.evidence);
                }
            }
            _ => {}
        }
    }

    fn data_source(&mut self, map: &mut Map, tokens: &[Token]) {
        let (named, place) = (option(tokens, "table cube").map(path).unwrap_or_default(), extent(tokens));
        let Some((&name, above)) = named.split_last() else { return };
        let mut rows = if option(tokens, "cube").is_some() {
            let key = cubes::element(name, false, self.out).key;
            self.shape(key, Kind::Measure)
        } else {
            // The library goes by its name in the metadata server, which a LIBNAME may have given a libref.
            let library = above.last().map(|&library| self.libref_of(library));
            let rows = self.read(&Dataset::new(library.as_deref(), name, place));
            self.findings.asked_names = true;
            for open in rows.open.iter().flat_map(|open| &open.objects).filter(|(_, kind)| *kind == Kind::Column) {
                self.knowledge.guess_origin(open.0, name, self.evidence, self.out);
            }
            rows
        };
        if let Some(list) = option(tokens, "columns") {
            self.keep(&mut rows, inside(list));
        }
        if (0..tokens.len()).any(|at| word_at(tokens, at, "_all_")) {
            rows.columns.iter().for_each(|column| _ = self.data_item(map, &column.name, &column.name, &column.sources));
            rows.open.iter().for_each(|open| self.out.pass_through(open.clone(), map.key, self.evidence));
            map.items.open.extend(
                rows.open
                    .first()
                    .map(|_| lineal_model::Open { objects: vec![(map.key, Kind::DataItem)], ..Default::default() }),
            );
        }
        self.feed(&rows, map.key, false);
        map.sources.push((value(tokens, "id").unwrap_or(name).into(), rows));
    }

    fn libref_of(&self, library: &str) -> Str {
        let leads_there = |own: &crate::sas::libraries::Library| matches!(own, crate::sas::libraries::Library::Tables { path: Some(path), .. } if same_name(path, library));
        self.librefs
            .iter()
            .filter(|(_, own)| leads_there(own))
            .map(|(libref, _)| libref.clone())
            .min()
            .unwrap_or(library.into())
    }

    fn data_item(&mut self, map: &mut Map, name: &str, id: &str, sources: &[Source]) -> Key {
        let draft = self.out.define_as(map.key, Kind::DataItem, name, &fold(&sas_name(id)));
        let key = draft.at(self.evidence.place).position(map.items.columns.len()).key;
        sources.iter().for_each(|&source| self.out.derives(source, key, self.evidence));
        map.items.columns.push(RowColumn::of(&sas_name(id), key));
        key
    }

    /// What `source.column`, `root.item`, `Measures.measure` or `dimension.hierarchy` stands for.
    fn physical(&mut self, map: &Map, path: &[&str], place: lineal_model::Place) -> Vec<Source> {
        let Some((&name, above)) = path.split_last() else { return Vec::new() };
        let owner = above.last().copied().unwrap_or("root");
        let whole = format!("{owner}.{name}");
        let of_cube = map
            .sources
            .iter()
            .find(|(_, rows)| rows.open.iter().flat_map(|open| &open.objects).any(|own| own.1 == Kind::Measure));
        match (map.sources.iter().find(|(id, _)| same_name(id, owner)), of_cube) {
            _ if same_name(owner, "root") && !above.is_empty() => self.required(&map.items, &sas_name(name), place),
            (Some((_, rows)), _) => self.required(rows, name, place),
            (_, Some((_, cube))) if same_name(owner, "measures") || above.is_empty() => {
                self.required(cube, name, place)
            }
            (_, Some((_, cube))) => {
                cube.position(&whole).map(|at| cube.columns[at].sources.clone()).unwrap_or_default()
            }
            _ if above.is_empty() => self.required(&map.items, &sas_name(name), place),
            _ => {
                self.report(UNKNOWN.at(place, format!("No statement here gives the map a data source {owner}.")));
                Vec::new()
            }
        }
    }

    /// What an expression or a condition names between `<<` and `>>`, and the prompts that it names as `&name`.
    fn mentioned(&mut self, map: &Map, code: &Token) -> Vec<Source> {
        let mut sources = Vec::new();
        for (reference, _) in code.text.split("<<").skip(1).filter_map(|piece| piece.split_once(">>")) {
            sources.extend(self.physical(
                map,
                &reference.splitn(2, '.').map(str::trim).collect::<Vec<_>>(),
                code.place,
            ));
        }
        for prompt in (Token { unresolved: true, ..code.clone() }).variables() {
            sources.push(Source::identity(self.out.define(map.key, Kind::Parameter, prompt).at(code.place).key));
        }
        sources
    }
}
