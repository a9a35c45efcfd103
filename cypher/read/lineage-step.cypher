// The given elements, each with its edges.
MATCH (n:Element) WHERE n.key IN $keys
RETURN [
  @element,
  [(n)@in[r:@types]@out(m) | @link],
  CASE WHEN $neighbours THEN [(m)@in[:@flows]@out(n) | m.key] END
] AS row
