MATCH (t:Token)-[:OF]->(u:Holder {key: $user}) WHERE t.expiresAt > timestamp()
RETURN t {.*, hash: null, user: u.name} AS token ORDER BY t.createdAt, t.id
