//! Keeps the values in profiles from whoever can only read nodes.
//!
//! Neo4j Community cannot hide a property, and an analyst's Cypher reads every node. So values are stored encrypted,
//! under a key that is the name of an index: every worker and gateway can read that with no setting to share, a dump of
//! the database takes it along, and the console refuses the one command that shows it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Error, Result, Store};

const NAME_PREFIX: &str = "values_";

pub(super) struct Vault {
    key: LessSafeKey,
    /// Tells it from another store's, and gives nothing away.
    pub id: String,
}

fn random<const LENGTH: usize>() -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).expect("the operating system gives random numbers");
    bytes
}

impl Vault {
    fn named(name: &str) -> Option<Self> {
        let key = BASE64.decode(name.strip_prefix(NAME_PREFIX)?).ok()?;
        let id = BASE64.encode(Sha256::digest(&key));
        Some(Self { key: LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &key).ok()?), id })
    }

    /// The store's vault, if values were ever stored.
    pub async fn find(store: &Store) -> Result<Option<Self>> {
        let names: Vec<String> = store.write(cypher!("profiles/key-find"), json!({})).await?;
        Ok(names.first().and_then(|name| Self::named(name)))
    }

    pub async fn find_or_make(store: &Store) -> Result<Self> {
        if let Some(vault) = Self::find(store).await? {
            return Ok(vault);
        }
        let name = format!("{NAME_PREFIX}{}", BASE64.encode(random::<32>()));
        // Neo4j's refusal could quote the name, so it is not passed on.
        let _ = store.run(cypher!("profiles/key-create"), json!({"name": name})).await;
        let refused = || Error::Invalid("Neo4j did not let lineal create the index that profiles need.".into());
        Self::find(store).await?.ok_or_else(refused)
    }

    pub fn seal(&self, text: &str) -> String {
        let (nonce, mut bytes) = (random::<NONCE_LEN>(), text.as_bytes().to_vec());
        let sealed = self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
        sealed.expect("a profile is far shorter than the cipher's limit");
        bytes.extend(nonce);
        BASE64.encode(bytes)
    }

    /// `None` if it was sealed with another key, as when nodes were copied from another store.
    pub fn open(&self, sealed: &str) -> Option<String> {
        let mut bytes = BASE64.decode(sealed).ok()?;
        let (body, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        let text = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), body).ok()?;
        String::from_utf8(text.to_vec()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_opens_and_equal_values_do_not_look_equal() {
        let vault = |byte: u8| Vault::named(&format!("{NAME_PREFIX}{}", BASE64.encode([byte; 32]))).unwrap();
        let sealed = vault(1).seal("Küche");
        assert_eq!(vault(1).open(&sealed).as_deref(), Some("Küche"));
        assert_ne!(sealed, vault(1).seal("Küche"));
        assert_eq!((vault(2).open(&sealed), vault(1).open("")), (None, None));
    }
}
