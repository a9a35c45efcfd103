// The node stays, since the edges that leave it belong to other units. Those that end at it are written again.
UNWIND $rows AS row
MATCH (n:Element {key: row[0]})
WITH n, row, $kinds[row[2]] AS kind
CALL (n) { MATCH (n)<-[edge:!CONTAINS]-(:Element) DELETE edge }
CALL (n, kind) {
  WITH n, kind WHERE n.kind <> kind.name
  REMOVE n:$([label IN labels(n) WHERE label <> 'Element'])
  SET n:$(kind.labels)
}
SET n += {
  kind: kind.name, level: kind.level, name: row[3], path: row[4],
  search: row[5], object: row[6], system: row[7], scan: row[8], file: row[9], line: row[10],
  start: row[11], end: row[12], dataType: row[13], ordinal: row[14], external: row[15], inferred: row[16],
  details: row[17]
}
