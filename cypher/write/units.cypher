// A unit is a system or an object, with the parts and members that it holds.
MATCH (n:System {project: $project}) RETURN n.key AS key, n.digest AS digest, null AS scan
UNION ALL
MATCH (n:Object {project: $project})
RETURN n.key AS key, n.digest AS digest, CASE WHEN n.external IS NULL THEN n.scan END AS scan
