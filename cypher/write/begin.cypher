MATCH (p:LinealProject {name: $project}) SET p.revision = p.revision + 1 - p.revision % 2
