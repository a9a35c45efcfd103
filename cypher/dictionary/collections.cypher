MATCH (c:InProject:SearchCollection {project: $project}) WHERE c.owner = $user OR c.shared
RETURN c {.*} AS collection ORDER BY c.owner <> $user, toLower(c.name), c.owner
