// Changes go with their run.
MATCH (c:Change {project: $project}) WHERE c.element IS NOT NULL AND NOT (c)<-[:MADE]-()
WITH c LIMIT 20000
DELETE c
