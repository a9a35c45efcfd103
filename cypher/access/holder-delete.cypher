// A user or a group, with its grants and tokens.
MATCH (h:Holder {key: $key})
CALL (h) { MATCH (h)-[:HOLDS|OF]-(own) DETACH DELETE own }
DETACH DELETE h
RETURN count(*) AS deleted
