// The baseline of an impact: one pruning search, with each element's key, name and edges.
MATCH (s:Element {key: $key})-[:@type*0..]->(n)
WITH DISTINCT n
RETURN [n.key, n.name, [(n)-[:@type]->(m) | m.key]] AS row
