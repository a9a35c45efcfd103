// Also drops the user's tokens that have expired, and an invitation that this one replaces.
MATCH (u:Holder {key: $user})
CALL (u) {
  MATCH (old:Token)-[:OF]->(u)
  WHERE old.expiresAt <= timestamp() OR (old.kind = 'invitation' AND $token.kind = 'invitation')
  DETACH DELETE old
}
CREATE (t:Token)-[:OF]->(u)
SET t = $token, t.createdAt = timestamp(), t.expiresAt = timestamp() + $lifetime
RETURN t {.*, hash: null, user: u.name} AS token
