// Its children move up to its parent.
MATCH (t:Term {key: $key})
CALL (t) { MATCH (above)-[:PARENT_OF]->(t)-[:PARENT_OF]->(below) MERGE (above)-[:PARENT_OF]->(below) }
DETACH DELETE t
RETURN count(*) AS deleted
