MATCH (d:Document {project: $project}) RETURN d.scan AS scan, d.path AS path, d.digest AS digest, d.size AS size
