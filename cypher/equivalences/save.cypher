MATCH (:LinealProject {name: $project})
MERGE (e:Equivalence {project: $project, key: $key})
SET e:InProject, e += $stated, e.updatedAt = timestamp()
RETURN properties(e) AS record
