// The users or groups whose key starts with $prefix, or the one with $key.
MATCH (h:Holder) WHERE h.key STARTS WITH $prefix AND ($key IS NULL OR h.key = $key)
RETURN h.name AS name, coalesce(h.administrator, false) AS administrator, coalesce(h.cypher, false) AS cypher,
  coalesce(h.values, false) AS values,
  COLLECT { MATCH (h)-[:MEMBER_OF]-(other) RETURN other.name ORDER BY other.name } AS memberships,
  h.updatedBy AS updatedBy, h.updatedAt AS updatedAt
ORDER BY name
