MATCH (:LinealProject {name: $project})
MERGE (c:SearchCollection {key: $key})
SET c:InProject, c.project = $project, c += $set, c.updatedAt = timestamp()
RETURN c {.*} AS collection
