// The objects that each process, or anything in it, writes. Containment is a tree, so there is one path to each part.
MATCH (process:Element) WHERE process.key IN $keys
RETURN [process.key, COLLECT { MATCH (process)-[:CONTAINS*0..]->()-[:WRITES]->(n) RETURN DISTINCT n.key }] AS row
