MATCH (o:Overview {project: $project}) RETURN [o.json] AS row
