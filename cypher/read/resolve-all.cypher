// For each [Lucene query, dotted name], up to two elements whose name ends so, a whole name first.
UNWIND $names AS wanted
CALL (wanted) {
  CALL db.index.fulltext.queryNodes('element_search', wanted[0]) YIELD node AS n
  WITH n, toLower(n.path) AS path, toLower(wanted[1]) AS name
  WHERE n.project = $project AND (path = name OR path ENDS WITH '.' + name)
  WITH n ORDER BY path <> name LIMIT 2
  RETURN collect(n.id) AS ids, collect(toLower(n.path) = toLower(wanted[1])) AS whole
}
RETURN [wanted[1], CASE WHEN size(ids) = 2 AND whole = [true, false] THEN ids[..1] ELSE ids END] AS row
