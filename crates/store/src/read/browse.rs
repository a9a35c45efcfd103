//! Lists of a project's objects.

use lineal_model::Kind;
use serde_json::json;

use super::node::{Named, NodeRow};
use super::{Node, Page, Reader};
use crate::Result;

/// A place in the browse tree: scan, then kind, then folder.
#[derive(Clone, Debug, Default)]
pub struct Shelf {
    pub scan: Option<String>,
    pub kind: Option<Kind>,
    /// Without a slash at either end.
    pub folder: String,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    /// Objects, at any depth.
    pub count: u32,
    pub shelf: Shelf,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub groups: Vec<Group>,
    /// How many objects lie directly here.
    pub total: u32,
    pub objects: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub struct KindCount {
    pub kind: Kind,
    pub count: u32,
    pub external: u32,
}

impl Reader {
    /// The systems that nothing holds.
    pub async fn systems(&self) -> Result<Vec<Node>> {
        Ok(self.nodes(self.rows(cypher!("read/systems"), json!({})).await?))
    }

    pub async fn browse(&self, shelf: &Shelf, page: Page) -> Result<Listing> {
        let prefix = if shelf.folder.is_empty() { String::new() } else { format!("{}/", shelf.folder) };
        let parameters = json!({
            "scan": shelf.scan, "kind": shelf.kind, "prefix": prefix, "offset": page.offset, "first": page.first,
        });
        let groups = self.rows::<(String, u32)>(cypher!("read/browse-groups"), parameters.clone());
        // Each goes through all of the project's objects, so they do so side by side.
        let objects = async {
            match shelf {
                Shelf { scan: Some(_), kind: Some(_), .. } => {
                    self.rows(cypher!("read/browse-objects"), parameters).await
                }
                _ => Ok(Vec::new()),
            }
        };
        let (groups, objects) = tokio::try_join!(groups, objects)?;
        let mut listing = Listing { objects: self.nodes(objects), ..Listing::default() };
        for (name, count) in groups {
            let inner = match shelf {
                Shelf { scan: None, .. } => Shelf { scan: Some(name.clone()), ..shelf.clone() },
                Shelf { kind: None, .. } => Shelf { kind: name.parse().ok(), ..shelf.clone() },
                _ if name.is_empty() => {
                    listing.total = count;
                    continue;
                }
                _ => Shelf { folder: format!("{prefix}{name}"), ..shelf.clone() },
            };
            listing.groups.push(Group { name, count, shelf: inner });
        }
        Ok(listing)
    }

    /// How many objects are used but defined nowhere, and a page of them.
    pub async fn external_sources(&self, page: Page) -> Result<(u32, Vec<Node>)> {
        let parameters = json!({"offset": page.offset, "first": page.first});
        let mut rows: Vec<(u32, Vec<NodeRow>)> = self.rows(cypher!("read/external-sources"), parameters).await?;
        Ok(rows.pop().map(|(total, rows)| (total, self.nodes(rows))).unwrap_or_default())
    }

    /// Of objects.
    pub async fn kind_counts(&self) -> Result<Vec<KindCount>> {
        let rows: Vec<(Named<Kind>, u32, u32)> = self.rows(cypher!("read/kind-counts"), json!({})).await?;
        Ok(rows.into_iter().map(|(Named(kind), count, external)| KindCount { kind, count, external }).collect())
    }
}
