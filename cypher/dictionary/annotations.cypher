// An annotation has the key of its element, so it is orphaned when no element has that key.
MATCH (a:Annotation {project: $project})
WHERE ($status IS NULL OR coalesce(a.status, 'none') = $status)
  AND ($term IS NULL OR EXISTS { (a)-[:ASSOCIATED_WITH]->(:Term {key: $term}) })
  AND ($orphaned IS NULL OR $orphaned <> EXISTS { (:Element {key: a.key}) })
WITH a ORDER BY a.path, a.element
WITH collect(a) AS found
RETURN size(found) AS total, COLLECT { UNWIND found[$offset..$offset + $first] AS a RETURN @annotation } AS items
