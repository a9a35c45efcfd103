MATCH (:Object {project: $project})-[:CONTAINS]->(n:Member)
WITH n LIMIT 1
RETURN @element AS row
