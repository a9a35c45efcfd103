MATCH (r:Run) WHERE r.status IN ['queued', 'running'] AND r.project = $project
RETURN r {.*} AS record ORDER BY r.queuedAt
