MATCH (n:Object {project: $project})
WHERE n.external IS NULL AND n.scan = $scan AND n.kind = $kind
  AND n.file STARTS WITH $prefix AND NOT substring(n.file, size($prefix)) CONTAINS '/'
WITH n ORDER BY toLower(n.path), n.id SKIP $offset LIMIT $first
RETURN @element AS row
