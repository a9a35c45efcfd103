// A run that is repeated after a crash replaces what it recorded before.
MATCH (r:Run {id: $run})
OPTIONAL MATCH (r)-[:MADE]->(old:Change)
DETACH DELETE old
WITH DISTINCT r
UNWIND $changes AS change
CREATE (r)-[:MADE]->(c:Change:InProject)
SET c = change, c.project = $project, c.run = $run
