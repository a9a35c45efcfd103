//! TMSL: a model as JSON, alone or inside a script.

use lineal_model::{Document, Place, Snippet, Str};

use super::Model;
use super::read::Object;
use crate::json::{Json, Node};

pub fn read(document: &Document) -> Model {
    let (mut model, source) = (Model::default(), without_controls(document));
    let json = match Json::parse(&source) {
        Ok(json) => json,
        Err(diagnostic) => return Model { diagnostics: vec![diagnostic], ..model },
    };
    let root = json.root();
    let commands = root.find("sequence/operations").items().chain([root]);
    let created = commands
        .flat_map(|command| ["create", "createOrReplace", "alter"].map(|verb| command.get(verb).get("database")));
    let database =
        created.chain([root.get("database")]).find(|database| database.get("model").exists()).unwrap_or(root);
    model.aliases.extend(database.get("name").text().map(Str::from));
    model.read(&[database.child("model").unwrap_or(database)]);
    model
}

/// Analysis Services lets a string hold a raw tab or line break, which JSON does not. Each becomes a space.
fn without_controls(document: &Document) -> Snippet {
    let (mut is_inside, mut is_escaped) = (false, false);
    let clean = |character: char| {
        is_inside ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        if is_inside && character < ' ' { ' ' } else { character }
    };
    let text = document.text.chars().map(clean).collect::<String>().into();
    Snippet::of(&Document { text, ..document.clone() })
}

impl Object for Node<'_> {
    fn name(self) -> Str {
        self.get("name").text().unwrap_or_default().into()
    }

    fn place(self) -> Place {
        Node::place(self)
    }

    fn all(self, kind: &str) -> Vec<Self> {
        self.get(&kind.strip_suffix('y').map_or_else(|| format!("{kind}s"), |stem| format!("{stem}ies")))
            .items()
            .collect()
    }

    fn child(self, property: &str) -> Option<Self> {
        Some(self.get(property)).filter(|child| child.exists())
    }

    fn text(self, property: &str) -> Option<String> {
        let value = self.child(property)?;
        let lines: Vec<&str> = value.items().chain([value]).filter_map(Node::text).collect();
        if lines.is_empty() { value.is_true().then(|| "true".into()) } else { Some(lines.join("\n")) }
    }

    fn reference(self, property: &str) -> Option<Str> {
        self.get(property).text().map(Str::from)
    }

    fn code(self, property: &str) -> Option<Snippet> {
        self.get(property).code()
    }

    fn value(self, property: &str) -> Option<Snippet> {
        self.get(property).code()
    }
}
