// Without $force, a type that links have stays. The row says how many there are, or were.
MATCH (v:Vocabulary {key: $key})
WITH v, COLLECT { MATCH (:Annotation {project: $project})-[r:BUSINESS_LINK {type: v.name}]->() RETURN r } AS used
CALL (v, used) {
  WITH v, used WHERE $force OR size(used) = 0
  DELETE v
  FOREACH (r IN used | DELETE r)
}
RETURN size(used) AS used
