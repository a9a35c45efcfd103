// The invitation becomes a sign-in with another secret. The first SET takes the lock, so only one caller wins.
MATCH (t:Token {id: $id})-[:OF]->(u)
SET t.acceptedAt = coalesce(t.acceptedAt, timestamp())
WITH t, u WHERE t.kind = 'invitation'
SET t.kind = 'session', t.name = $name, t.hash = $hash, t.expiresAt = timestamp() + $lifetime
RETURN t {.*, hash: null, user: u.name} AS token
