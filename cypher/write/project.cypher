MATCH (p:LinealProject {name: $project}) RETURN p {.*} AS record
