MATCH (s:Scan {project: $project}) RETURN s {.*} AS record ORDER BY s.name
