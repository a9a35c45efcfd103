// Classes depend on profiles, so until a write finishes, the project counts as not up to date.
MATCH (project:LinealProject {name: $project}) SET project.inputs = null
WITH project
UNWIND $rows AS row
MERGE (p:Profile {key: row.key})
SET p:InProject, p.project = $project, p += row
