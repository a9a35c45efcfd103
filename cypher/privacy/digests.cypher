MATCH (d:PersonalData {project: $project}) RETURN [d.key, d.digest] AS row
