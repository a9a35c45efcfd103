// The elements whose dotted name ends in $name: stored things before the insides of processes, then shorter names.
CALL db.index.fulltext.queryNodes('element_search', $query) YIELD node AS n
WITH n, toLower(n.path) AS path
WHERE n.project = $project AND ($root IS NULL OR n.id + '/' STARTS WITH $root + '/')
  AND (path = toLower($name) OR path ENDS WITH '.' + toLower($name))
WITH n ORDER BY path <> toLower($name), n.kind IN $minor, NOT n.path ENDS WITH $name, size(path), n.id LIMIT $first
RETURN @element AS row
