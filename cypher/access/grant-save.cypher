MATCH (:LinealProject {name: $project}), (h:Holder {key: $holder})
MERGE (g:Grant {key: $key})
SET g:InProject, g.project = $project, g.role = $role, g.updatedBy = $by, g.updatedAt = timestamp()
MERGE (h)-[:HOLDS]->(g)
RETURN count(*) AS saved
