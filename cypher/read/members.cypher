// A page of what each element directly holds.
MATCH (holder:Element) WHERE holder.key IN $keys
RETURN [holder.key, COLLECT {
  MATCH (holder)-[:CONTAINS]->(n)
  WITH n ORDER BY n.ordinal, n.start, n.id SKIP $offset LIMIT $first
  RETURN @element
}] AS row
