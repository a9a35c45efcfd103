MATCH (r:Run {project: $project, scan: $scan}) WHERE r.finishedAt IS NOT NULL
WITH r ORDER BY r.queuedAt DESC SKIP $keep LIMIT 1000
DETACH DELETE r
