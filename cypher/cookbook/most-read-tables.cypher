// The twenty tables and views that feed the most other objects directly.
MATCH (table:Object {project: $project})-[:FEEDS]->(reader) WHERE table.kind IN ['table', 'view']
RETURN table.path AS table, count(DISTINCT reader) AS readers ORDER BY readers DESC, table LIMIT 20
