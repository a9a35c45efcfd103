MATCH (:LinealProject {name: $project})
MERGE (r:PrivacyRuling {key: $key})
SET r:InProject, r.project = $project, r += $ruling, r.updatedAt = timestamp()
RETURN count(*) AS saved
