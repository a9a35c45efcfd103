// Systems and objects: the pieces in which a whole project is read. One list is far quicker to send than its rows.
CALL () {
  MATCH (n:System {project: $project}) RETURN n
  UNION ALL
  MATCH (n:Object {project: $project}) RETURN n
}
WITH n WHERE ($root IS NULL OR n.id STARTS WITH $root + '/') AND ($scan IS NULL OR n.scan = $scan)
RETURN collect([n.id, n.kind]) AS row
