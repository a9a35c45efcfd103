// What the estate uses but does not define, with the columns seen.
MATCH (object:Object {project: $project}) WHERE object.external
RETURN object.path AS object, object.kind AS kind,
  COLLECT { MATCH (object)-[:CONTAINS]->(column:Column) RETURN column.name ORDER BY column.name } AS columns
ORDER BY object
