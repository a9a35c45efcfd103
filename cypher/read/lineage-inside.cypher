// What a subject holds or runs, and whether each is its own.
MATCH (s:Element {key: $key})-[:@reach*0..]->(n)
WITH DISTINCT n WHERE $members OR NOT n:Member
RETURN [n.key, n.kind, n.id STARTS WITH $prefix] AS row
