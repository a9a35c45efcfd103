// Without $force, a field that holds values stays. The row says how many there are, or were.
MATCH (v:Vocabulary {key: $key})
WITH v, COLLECT { MATCH (a:Annotation {project: $project}) WHERE a[$property] IS NOT NULL RETURN a } AS used
CALL (v, used) {
  WITH v, used WHERE $force OR size(used) = 0
  DELETE v
  WITH used UNWIND used AS a
  SET a += $cleared, a.updatedBy = $by, a.updatedAt = timestamp()
  SET a.search = reduce(terms = $marker, k IN [k IN keys(a) WHERE k STARTS WITH 'words:'] | terms + ' ' + a[k])
}
RETURN size(used) AS used
