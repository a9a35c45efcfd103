MATCH (above)-[:PARENT_OF]->(t:Term {project: $project}) RETURN [t.key, above.key] AS pair
