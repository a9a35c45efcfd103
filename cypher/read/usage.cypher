MATCH (u:Usage {project: $project}) RETURN [u.json] AS row
