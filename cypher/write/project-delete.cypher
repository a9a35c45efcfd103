MATCH (p:LinealProject {name: $project}) DETACH DELETE p
