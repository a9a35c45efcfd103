MATCH (project:LinealProject {name: $project}) SET project.inputs = null
WITH project
UNWIND $rows AS key
MATCH (p:Profile {key: key}) DELETE p
