MATCH (n:InProject {project: $project}) RETURN count(n) AS count
