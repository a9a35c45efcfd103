MATCH (v:InProject:Vocabulary {project: $project})
RETURN v {.*} AS entry ORDER BY v.createdAt, v.position, v.name
