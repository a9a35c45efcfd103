// The best matches of $query whose dotted name also holds each of $around.
CALL db.index.fulltext.queryNodes('element_search', $query) YIELD node AS n
WHERE n.project = $project AND ($root IS NULL OR n.id + '/' STARTS WITH $root + '/')
  AND all(word IN $around WHERE toLower(n.path) CONTAINS word)
WITH n LIMIT $first
RETURN @element AS row
