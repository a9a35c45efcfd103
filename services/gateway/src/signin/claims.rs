//! From what a provider says of somebody to a name and groups in lineal.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use lineal_model::fold;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{OidcSettings, refused};
use crate::error::Result;

/// Kept as JSON, since the settings choose which claims matter.
#[derive(Debug, Deserialize, Serialize)]
pub struct Claims {
    #[serde(flatten)]
    all: Map<String, Value>,
}

impl openidconnect::AdditionalClaims for Claims {}

impl Claims {
    /// The payload of an ID token that has been checked.
    pub fn of_verified(token: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
    }

    /// A claim by its name, or by a path such as `realm_access.roles`.
    fn get(&self, name: &str) -> Option<&Value> {
        self.all.get(name).or_else(|| {
            let (first, rest) = name.split_once('.')?;
            rest.split('.').try_fold(self.all.get(first)?, |value, step| value.get(step))
        })
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn is_thin(&self, settings: &OidcSettings) -> bool {
        let lacks_groups = !settings.groups.is_empty() && self.get(&settings.groups_claim).is_none();
        lacks_groups || self.text(&settings.name_claim).is_none()
    }

    /// Adds the claims that are missing.
    pub fn fill_from(&mut self, more: Value) {
        let Value::Object(mut more) = more else { return };
        more.append(&mut self.all);
        self.all = more;
    }

    /// Who this is. Unlike a name or an address, it cannot be changed or given to somebody else.
    pub fn subject(&self) -> String {
        ["iss", "sub"].map(|name| self.text(name).unwrap_or_default()).join(" ")
    }

    pub fn name(&self, settings: &OidcSettings) -> &str {
        [settings.name_claim.as_str(), "email", "sub"].into_iter().find_map(|name| self.text(name)).unwrap_or_default()
    }

    /// Only what the settings map counts: whoever can name a group at the provider gains nothing by that.
    pub fn groups<'s>(&self, settings: &'s OidcSettings) -> Result<Vec<&'s str>> {
        let claim = &settings.groups_claim;
        let elsewhere = self.get("_claim_names").is_some_and(|names| names.get(claim).is_some());
        let theirs = match self.get(claim) {
            Some(Value::Array(groups)) => groups.as_slice(),
            Some(one) => std::slice::from_ref(one),
            None if elsewhere && !settings.groups.is_empty() => {
                return Err(refused(
                    "You are in too many groups for the provider to list them. Its administrator can have it send \
                     only the groups that are assigned to lineal.",
                ));
            }
            None => &[],
        };
        let theirs: Vec<_> = theirs.iter().filter_map(Value::as_str).map(fold).collect();
        let mapped = settings.groups.iter().filter(|(_, given)| given.iter().any(|one| theirs.contains(&fold(one))));
        Ok(mapped.map(|(own, _)| own.as_str()).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn claims(value: Value) -> Claims {
        serde_json::from_value(value).unwrap()
    }

    fn settings(claim: &str) -> OidcSettings {
        let groups = json!({"finance": ["/BI/Finance", "5F0C-aa"], "admins": ["lineal-admins"]});
        serde_json::from_value(json!({"groups_claim": claim, "groups": groups})).unwrap()
    }

    #[test]
    fn groups_are_found_in_each_shape_and_only_mapped_ones_count() {
        for (claim, said, expected) in [
            ("groups", json!({"groups": ["5f0c-AA", "admins", 7]}), &["finance"][..]),
            ("groups", json!({"groups": "/BI/Finance"}), &["finance"]),
            ("groups", json!({"groups": ["/Other/Finance", "finance"]}), &[]),
            ("groups", json!({}), &[]),
            ("realm_access.roles", json!({"realm_access": {"roles": ["lineal-admins"]}}), &["admins"]),
            ("https://example.com/groups", json!({"https://example.com/groups": ["lineal-admins"]}), &["admins"]),
        ] {
            assert_eq!(claims(said.clone()).groups(&settings(claim)).unwrap(), expected, "{said}");
        }
    }

    #[test]
    fn too_many_groups_are_not_taken_for_none() {
        let overage = claims(json!({"_claim_names": {"groups": "src1"}}));
        assert!(overage.groups(&settings("groups")).unwrap_err().message.contains("too many groups"));
    }

    #[test]
    fn the_id_token_wins_over_what_is_asked_for_later() {
        let (mut said, settings) =
            (claims(json!({"iss": "i", "sub": "1", "email": "a@example.com"})), settings("groups"));
        assert_eq!((said.is_thin(&settings), said.name(&settings)), (true, "a@example.com"));
        said.fill_from(json!({"iss": "other", "preferred_username": "ann", "groups": []}));
        assert_eq!((said.is_thin(&settings), said.name(&settings), &*said.subject()), (false, "ann", "i 1"));
    }
}
