MATCH (e:Equivalence {project: $project, key: $key}) DELETE e
RETURN count(*) AS deleted
