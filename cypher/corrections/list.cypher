MATCH (c:Correction {project: $project})
RETURN c {.id, .stated, .from, .to, .problem} AS record ORDER BY c.id
