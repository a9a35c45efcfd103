// Elements whose annotation matches, then those that have a matching term or a synonym of one.
CALL db.index.fulltext.queryNodes('dictionary_search', $query) YIELD node, score
WITH node, score WHERE node.project = $project
MATCH (node)-[:SYNONYM_OF*0..1]-()<-[:ASSOCIATED_WITH*0..1]-(a:Annotation)
WITH a, max(CASE WHEN a = node THEN score ELSE score / 2 END) AS score
WHERE EXISTS { (:Element {key: a.key}) }
RETURN a.element AS id ORDER BY score DESC, id LIMIT $first
