MATCH (r:Run {project: $project}) WHERE $scan IS NULL OR r.scan = $scan
RETURN r {.*} AS record ORDER BY r.queuedAt DESC LIMIT $limit
