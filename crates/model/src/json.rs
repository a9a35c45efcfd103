//! The JSON form of a graph, which `lineal extract` prints.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{Edge, EdgeType, Element, Graph, Kind, Location, Role};

#[derive(Serialize)]
struct LocationJson<'a> {
    file: &'a str,
    line: u32,
    start: u32,
    end: u32,
}

#[derive(Serialize)]
struct ElementJson<'a> {
    id: &'a str,
    kind: Kind,
    name: &'a str,
    parent: Option<&'a str>,
    #[serde(skip_serializing_if = "Not::not")]
    external: bool,
    #[serde(skip_serializing_if = "Not::not")]
    inferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ordinal: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<LocationJson<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    details: BTreeMap<&'a str, &'a str>,
}

#[derive(Serialize)]
struct EdgeJson<'a> {
    from: &'a str,
    to: &'a str,
    r#type: EdgeType,
    via: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "Not::not")]
    manual: bool,
    #[serde(skip_serializing_if = "Not::not")]
    inferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<LocationJson<'a>>,
}

/// A list that is serialised as it is produced.
struct Stream<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Stream<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl Graph {
    fn id(&self, index: u32) -> &str {
        &self.element(index).id
    }

    fn location_json(&self, location: Option<Location>) -> Option<LocationJson<'_>> {
        location.map(|Location { document, span, line }| LocationJson {
            file: &self.documents[document as usize].path,
            line,
            start: span.start,
            end: span.end,
        })
    }

    fn element_json<'a>(&'a self, element: &'a Element) -> ElementJson<'a> {
        ElementJson {
            id: &element.id,
            kind: element.kind,
            name: &element.name,
            parent: element.parent.map(|parent| self.id(parent)),
            external: element.external,
            inferred: element.inferred,
            data_type: element.data_type.as_deref(),
            ordinal: element.ordinal,
            location: self.location_json(element.location),
            details: element.details.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        }
    }

    fn edge_json(&self, edge: &Edge) -> EdgeJson<'_> {
        EdgeJson {
            from: self.id(edge.from),
            to: self.id(edge.to),
            r#type: edge.kind,
            via: edge.via.map(|via| self.id(via)),
            role: edge.role,
            manual: edge.manual,
            inferred: edge.inferred,
            location: self.location_json(edge.location),
        }
    }
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut graph = serializer.serialize_struct("Graph", 3)?;
        graph.serialize_field("elements", &Stream(self.elements.iter().map(|element| self.element_json(element))))?;
        graph.serialize_field("edges", &Stream(self.edges.iter().map(|edge| self.edge_json(edge))))?;
        graph.serialize_field("diagnostics", &self.diagnostics)?;
        graph.end()
    }
}
