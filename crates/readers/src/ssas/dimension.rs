//! Dimensions, with their attributes and hierarchies.

use lineal_model::{Evidence, Fragment, Key, Kind, Source};

use super::views::Views;
use super::{define, id};
use crate::cubes::{Dimension, Member, Named};
use crate::xml::Node;

pub struct Bound {
    pub id: String,
    pub key: Key,
    /// By id.
    pub attributes: Named<Member>,
    /// By name, as queries see it.
    pub visible: Dimension,
}

pub fn bind(node: Node, model: Key, views: &Views, out: &mut Fragment) -> Bound {
    let (key, _) = define(node, model, Kind::Dimension, out);
    let mut bound = Bound { id: id(node), key, attributes: Named::default(), visible: Dimension::default() };
    for (position, attribute) in node.all("Attributes/Attribute").into_iter().enumerate() {
        let (member, name) = define(attribute, key, Kind::Attribute, out);
        out.element(member).map(|draft| draft.position(position));
        let bindings = [
            "KeyColumns/KeyColumn/Source",
            "NameColumn/Source",
            "ValueColumn/Source",
            "Translations/Translation/CaptionColumn/Source",
        ];
        for binding in bindings.into_iter().flat_map(|path| attribute.all(path)) {
            if let Some((column, _)) = views.column(node, binding, out) {
                let evidence = Evidence::new(key, binding.place());
                out.derives(Source::identity(column.key), member, evidence);
                out.feeds(column.object, key, evidence);
            }
        }
        bound.attributes.insert(&id(attribute), Member { key: member, object: key });
        bound.visible.attributes.insert(&name, Member { key: member, object: key });
    }
    for hierarchy in node.all("Hierarchies/Hierarchy") {
        let (part, name) = define(hierarchy, key, Kind::Hierarchy, out);
        let mut levels = Vec::new();
        for (position, level) in hierarchy.all("Levels/Level").into_iter().enumerate() {
            let Some(attribute) = level.value("SourceAttributeID").and_then(|id| bound.attributes.get(&id)) else {
                continue;
            };
            let (member, name) = define(level, part, Kind::Attribute, out);
            out.element(member).map(|draft| draft.position(position));
            out.derives(Source::identity(attribute.key), member, Evidence::new(part, level.place()));
            levels.push((name.into(), Member { key: member, object: key }));
        }
        bound.visible.hierarchies.insert(&name, levels);
    }
    bound
}
