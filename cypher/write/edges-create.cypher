// Each group is the node id of a target, and a row for each edge that ends at it.
UNWIND $rows AS group
MATCH (target) WHERE id(target) = group[0]
UNWIND group[1] AS row
MATCH (source) WHERE id(source) = row[0]
CREATE (source)-[:$(row[1]) {
  via: row[2], role: row[3], document: row[4], line: row[5], start: row[6], end: row[7], inferred: row[8],
  manual: row[9]
}]->(target)
