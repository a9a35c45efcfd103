//! The business dictionary's part of a lineage answer. It is read for each request, so an edit shows at once
//! although the lineage itself is cached.

use std::collections::{BTreeSet, HashSet};

use async_graphql::{Context, ID, SimpleObject};

use super::answer::EdgeType;
use super::dictionary::Term;
use super::elements::Element;
use super::plain::Rows;
use super::session::Access;
use crate::access::Role;
use crate::error::Result;

/// The terms and business links around an answer's elements and containers.
#[derive(SimpleObject)]
pub struct Business {
    /// The terms of those elements, the broader terms above them, and their synonyms.
    terms: Vec<Term>,
    /// Those of the types that the view shows.
    edges: Vec<BusinessEdge>,
    /// The other ends of business links, where the answer does not hold them.
    elements: Rows<Element>,
}

/// An edge that people drew. Each end is an element's id, or `term:` and the name of a term.
#[derive(SimpleObject)]
struct BusinessEdge {
    /// Of an association with an element, the term. Of a hierarchy, the broader term.
    from: ID,
    /// The other end.
    to: ID,
    /// `ASSOCIATED_WITH`, `PARENT_OF`, `SYNONYM_OF` or `BUSINESS_LINK`.
    r#type: EdgeType,
    /// The type of a business link.
    label: Option<String>,
}

/// The types of edge that belong to the dictionary.
pub const TYPES: [EdgeType; 4] =
    [EdgeType::AssociatedWith, EdgeType::ParentOf, EdgeType::SynonymOf, EdgeType::BusinessLink];

impl Business {
    /// Empty unless `shown` holds one of [`TYPES`].
    pub async fn around(ctx: &Context<'_>, project: &str, ids: Vec<&str>, shown: &[EdgeType]) -> Result<Self> {
        let scope = ctx.project(Some(project), Role::Viewer)?;
        let graph = scope.graph().await?;
        let mut around =
            if shown.is_empty() { Default::default() } else { graph.reader.dictionary().around(&ids).await? };
        if shown == [EdgeType::BusinessLink] {
            around.terms.clear();
        }

        let term = |name: &String| format!("term:{name}");
        let known: HashSet<&String> = around.terms.iter().map(|term| &term.name).collect();
        let [associated, parent, synonym, link] = [0, 1, 2, 3];
        let mut edges = BTreeSet::new();
        for annotation in &around.annotations {
            edges.extend(annotation.terms.iter().map(|name| (associated, term(name), annotation.id.clone(), None)));
            edges.extend(
                annotation.links.iter().map(|it| (link, it.from.clone(), it.to.clone(), Some(it.link_type.clone()))),
            );
        }
        for own in &around.terms {
            edges.extend(
                own.parent
                    .iter()
                    .filter(|name| known.contains(name))
                    .map(|name| (parent, term(name), term(&own.name), None)),
            );
            for (kind, others) in [(synonym, &own.synonyms), (associated, &own.associations)] {
                // Each of the two terms lists the other.
                let later = others.iter().filter(|name| known.contains(name) && **name > own.name);
                edges.extend(later.map(|name| (kind, term(&own.name), term(name), None)));
            }
        }
        edges.retain(|edge| shown.contains(&TYPES[edge.0]));

        let mut held: HashSet<&str> = ids.into_iter().collect();
        let ends = edges.iter().filter(|edge| edge.0 == link).flat_map(|edge| [edge.1.as_str(), edge.2.as_str()]);
        let outside = graph.reader.elements(&ends.filter(|id| !held.contains(id)).collect::<Vec<_>>()).await?;
        held.extend(outside.iter().map(|node| node.id.as_str()));
        // A link outlives the element at its other end.
        edges.retain(|edge| edge.0 != link || (held.contains(edge.1.as_str()) && held.contains(edge.2.as_str())));
        let edge = |(kind, from, to, label): (usize, _, _, _)| BusinessEdge {
            from: ID(from),
            to: ID(to),
            r#type: TYPES[kind],
            label,
        };
        Ok(Self {
            edges: edges.into_iter().map(edge).collect(),
            terms: around.terms.into_iter().map(Term::from).collect(),
            elements: graph.elements(&outside),
        })
    }
}
