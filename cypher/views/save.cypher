MATCH (:LinealProject {name: $project})
MERGE (v:SavedView {project: $project, id: $view.id})
SET v:InProject, v += $view, v.updatedAt = timestamp()
RETURN properties(v) AS record
