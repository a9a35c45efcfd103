// The edges that end at each unit, or at its own parts and members.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s) (()-[:CONTAINS]->(:Part|Member))* (n)
MATCH (n)<-[r]-(m) WHERE NOT type(r) IN ['CONTAINS', 'WRITES']
WITH s, n, r, m ORDER BY s.id, n.id, m.id, type(r), r.via
RETURN [@element, [m.id, m.kind, m.name, m.path, null], @link] AS row
