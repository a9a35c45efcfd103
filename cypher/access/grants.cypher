MATCH (h:Holder)-[:HOLDS]->(g:Grant {project: $project})
RETURN h.name AS name, h:LinealGroup AS isGroup, g.role AS role, g.updatedBy AS updatedBy, g.updatedAt AS updatedAt
ORDER BY h.key
