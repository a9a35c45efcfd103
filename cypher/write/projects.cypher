MATCH (p:LinealProject) RETURN p {.*} AS record ORDER BY p.name
