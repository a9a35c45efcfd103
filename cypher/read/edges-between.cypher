// The stored edges from one element, or anything in it, to another, or anything in that.
MATCH (s:Element {key: $to})-[:CONTAINS*0..]->(n)
WITH DISTINCT n
MATCH (n)<-[r]-(m) WHERE NOT type(r) IN ['CONTAINS', 'WRITES'] AND m.id + '/' STARTS WITH $from + '/'
WITH n, r, m ORDER BY type(r), n.id, m.id, r.via LIMIT $first
RETURN [@element, [m.id, m.kind, m.name, m.path, null], @link] AS row
