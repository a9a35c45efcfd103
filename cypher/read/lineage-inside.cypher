// What each subject holds or runs, and whether that is its own.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s)-[:@reach*0..]->(n)
WITH DISTINCT s, n WHERE $members OR NOT n:Member
RETURN [s.key, n.key, n.kind, n.id STARTS WITH s.id + '/'] AS row
