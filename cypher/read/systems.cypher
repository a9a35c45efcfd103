MATCH (n:System {project: $project}) WHERE n.parent IS NULL
WITH n ORDER BY toLower(n.name), n.id
RETURN @element AS row
