// One change to the dictionary, whole or not at all. `search` is put together here, from the words of each value,
// so that two people who edit different fields of one element at once both stay findable.
MATCH (:LinealProject {name: $project})
CALL () {
  UNWIND $vocabulary AS row
  MERGE (v:Vocabulary {key: row.key}) ON CREATE SET v:InProject, v.project = $project, v.name = row.name, v.createdAt = timestamp()
  SET v += row.set, v.updatedBy = $by, v.updatedAt = timestamp()
}
CALL () {
  UNWIND $terms AS row
  MERGE (t:Term {key: row.key}) ON CREATE SET t:InProject, t.project = $project, t += row.new
  WITH t, row WHERE row.set IS NOT NULL OR t.search IS NULL
  SET t += coalesce(row.set, {}), t.updatedBy = $by, t.updatedAt = timestamp()
  SET t.search = reduce(terms = $marker, k IN [k IN keys(t) WHERE k STARTS WITH 'words:'] | terms + ' ' + t[k])
}
CALL () {
  UNWIND $annotations AS row
  MERGE (a:Annotation {key: row.key}) ON CREATE SET a:InProject, a.project = $project
  SET a += row.set, a.origin = null, a.updatedBy = $by, a.updatedAt = timestamp()
  SET a.search = reduce(terms = $marker, k IN [k IN keys(a) WHERE k STARTS WITH 'words:'] | terms + ' ' + a[k])
}
CALL () {
  UNWIND $cuts AS row
  MATCH (t:Term {key: row[0]})-[r]-(:Term) WHERE type(r) = row[1] AND (row[1] <> 'PARENT_OF' OR endNode(r) = t)
  DELETE r
}
CALL () {
  UNWIND $relations AS row
  MATCH (one:Term {key: row[0]}), (other:Term {key: row[2]})
  FOREACH (_ IN CASE row[1] WHEN 'PARENT_OF' THEN [1] END | MERGE (other)-[:PARENT_OF]->(one))
  FOREACH (_ IN CASE row[1] WHEN 'SYNONYM_OF' THEN [1] END | MERGE (one)-[:SYNONYM_OF]-(other))
  FOREACH (_ IN CASE row[1] WHEN 'ASSOCIATED_WITH' THEN [1] END | MERGE (one)-[:ASSOCIATED_WITH]-(other))
}
CALL () {
  UNWIND $tags AS row
  MATCH (a:Annotation {key: row[0]}), (t:Term {key: row[1]})
  MERGE (a)-[r:ASSOCIATED_WITH]->(t) ON CREATE SET r.createdBy = $by, r.createdAt = timestamp()
}
CALL () {
  UNWIND $links AS row
  MATCH (one:Annotation {key: row[0]}), (other:Annotation {key: row[2]})
  MERGE (one)-[r:BUSINESS_LINK {type: row[1]}]->(other) ON CREATE SET r.createdBy = $by, r.createdAt = timestamp()
}
RETURN count(*) AS projects
