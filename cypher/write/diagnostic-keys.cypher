MATCH (d:Diagnostic {project: $project}) RETURN d.key AS key
