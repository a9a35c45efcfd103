MATCH (r:WaitingReader {project: $project}) WHERE r.until > timestamp()
RETURN r.id AS id
