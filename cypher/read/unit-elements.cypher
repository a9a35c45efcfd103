// Each unit with its own parts and members. Containment is a tree, so there is one path to each.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s) (()-[:CONTAINS]->(:Part|Member))* (n)
WHERE size($kinds) = 0 OR n.kind IN $kinds
WITH s, n ORDER BY s.id, n.id
RETURN [s.key, @element] AS row
