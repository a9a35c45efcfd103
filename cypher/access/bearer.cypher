// The live token with this hash, and all that its user holds, alone or through a group.
MATCH (t:Token {hash: $hash})-[:OF]->(u:LinealUser) WHERE t.expiresAt > timestamp()
WITH t, u, [u] + [(u)-[:MEMBER_OF]->(g) | g] AS holders
RETURN t {.*, hash: null, user: u.name} AS token,
  any(h IN holders WHERE coalesce(h.administrator, false)) AS administrator,
  any(h IN holders WHERE coalesce(h.cypher, false)) AS cypher,
  any(h IN holders WHERE coalesce(h.values, false)) AS values,
  [h IN holders[1..] | h.name] AS groups,
  COLLECT { UNWIND holders AS h MATCH (h)-[:HOLDS]->(g:Grant) RETURN [g.project, g.role] } AS roles
