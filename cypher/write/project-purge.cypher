MATCH (n:InProject {project: $project}) WITH n LIMIT $rows
DETACH DELETE n
