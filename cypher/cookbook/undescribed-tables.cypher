// Tables and views with no Description in the business dictionary, the most read first.
MATCH (table:Object {project: $project}) WHERE table.kind IN ['table', 'view']
  AND NOT EXISTS { MATCH (annotation:Annotation {key: table.key}) WHERE annotation.`field:Description` IS NOT NULL }
RETURN table.path AS table, COUNT { (table)-[:FEEDS]->() } AS reads ORDER BY reads DESC, table
