MATCH (p:Profile {project: $project}) WHERE p.scan = $scan RETURN count(p) AS count
