MATCH (s:Schedule) WHERE $project IS NULL OR s.project = $project
RETURN s {.*} AS record ORDER BY s.scan, s.createdAt
