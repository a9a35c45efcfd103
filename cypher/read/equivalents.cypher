MATCH (s:Element {key: $key})-[:EQUIVALENT_TO*0..]->(n)
WITH DISTINCT n WHERE n.key <> $key
WITH n ORDER BY n.path, n.id
RETURN @element AS row
