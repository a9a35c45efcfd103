// Anybody's token if $user is null.
MATCH (t:Token {id: $id})-[:OF]->(u) WHERE $user IS NULL OR u.key = $user
DETACH DELETE t
RETURN count(*) AS deleted
