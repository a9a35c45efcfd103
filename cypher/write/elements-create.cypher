// A family is the node id of a parent, which is stored already, and a row for each new child.
// Rows are lists because maps take twice as long to send; elements-update.cypher reads the same ones.
UNWIND $rows AS family
OPTIONAL MATCH (parent) WHERE id(parent) = family[0]
WITH parent, parent.key AS parentKey, family[1] AS rows
UNWIND rows AS row
WITH parent, parentKey, row, $kinds[row[2]] AS kind
CREATE (n:Element:$(kind.labels) {
  key: row[0], project: $project, id: row[1], kind: kind.name, level: kind.level, name: row[3], path: row[4],
  search: row[5], parent: parentKey, object: row[6], system: row[7], scan: row[8], file: row[9], line: row[10],
  start: row[11], end: row[12], dataType: row[13], ordinal: row[14], external: row[15], inferred: row[16],
  details: row[17]
})
FOREACH (once IN CASE WHEN parent IS NOT NULL THEN [1] END | CREATE (parent)-[:CONTAINS]->(n))
RETURN collect([row[0], id(n)]) AS answer
