// How many pairs of objects carry data from one database, model or project to another.
MATCH (source:Object {project: $project})-[:FEEDS]->(target) WHERE source.system <> target.system
WITH DISTINCT source, target
MATCH (one:Element {key: source.system}), (other:Element {key: target.system})
RETURN one.name AS source, other.name AS target, count(*) AS flows ORDER BY flows DESC, source, target
