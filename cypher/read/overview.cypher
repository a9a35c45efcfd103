// Edges between objects, counted by the parents of their ends and of the process that makes them.
MATCH (n:Object {project: $project})<-[r:FEEDS|RUNS|LINKS_TO|EQUIVALENT_TO]-(m)
WHERE m.parent <> n.parent
WITH m.parent AS source, n.parent AS target, type(r) AS type, r.via AS via, count(*) AS total
OPTIONAL MATCH (maker:Element {key: via})
OPTIONAL MATCH (process:Element {key: maker.object}) WHERE type = 'FEEDS' AND process.kind IN $processes
WITH source, target, type, process.parent AS home, sum(total) AS total
RETURN [source, target, type, home, total] AS row
