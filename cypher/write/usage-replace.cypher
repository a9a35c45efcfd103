OPTIONAL MATCH (old:Usage {project: $project})
DELETE old
WITH count(*) AS replaced
CREATE (:Usage:InProject {project: $project, json: $json})
