RETURN [COUNT { MATCH (n:Object {project: $project}) WHERE n.external }, COLLECT {
  MATCH (n:Object {project: $project}) WHERE n.external
  WITH n ORDER BY toLower(n.path), n.id SKIP $offset LIMIT $first
  RETURN @element
}] AS row
