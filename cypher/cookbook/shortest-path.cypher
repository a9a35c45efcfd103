// The fewest objects through which data from $source reaches $table.
MATCH (source:Object {project: $project, name: $source}), (target:Object {project: $project, name: $table})
WHERE source <> target
MATCH path = shortestPath((source)-[:FEEDS*]->(target))
RETURN [object IN nodes(path) | object.path] AS objects
