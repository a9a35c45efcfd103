// All that the given elements lead to, each with its edges. DISTINCT makes this a pruning search that visits each
// element once; without it Neo4j would walk every path.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s)@in[:@reach*0..]@out(n)
WITH DISTINCT n LIMIT $limit
RETURN [
  @element,
  [(n)@in[r:@types]@out(m) | @link],
  CASE WHEN $neighbours THEN [(m)@in[:@flows]@out(n) | m.key] END
] AS row
