MATCH (a:Annotation {key: $key}) WHERE a.project = $project DETACH DELETE a RETURN count(*) AS deleted
