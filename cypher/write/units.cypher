// A unit is a system or an object, with the parts and members that it holds.
MATCH (n:System {project: $project}) RETURN collect([n.key, n.digest, null]) AS units
UNION ALL
MATCH (n:Object {project: $project})
RETURN collect([n.key, n.digest, CASE WHEN n.external IS NULL THEN n.scan END]) AS units
