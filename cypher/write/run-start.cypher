// The run is locked before it is read, since it can be cancelled at any time.
MATCH (r:Run {id: $run})
SET r.status = r.status
WITH r WHERE r.status = 'queued'
SET r.status = 'running', r.startedAt = timestamp(), r.worker = $worker, r.attempts = coalesce(r.attempts, 0) + 1
