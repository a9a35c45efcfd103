MERGE (r:Run {id: $run.id})
ON CREATE SET r:InProject, r += $run, r.status = 'queued', r.queuedAt = timestamp()
RETURN r {.*} AS record
