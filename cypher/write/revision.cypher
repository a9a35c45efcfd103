MATCH (p:LinealProject {name: $project}) RETURN p.revision AS revision
