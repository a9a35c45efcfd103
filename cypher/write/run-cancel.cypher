// A queued run ends here. One that is running is ended by its worker, unless it has committed.
MATCH (r:Run {id: $run})
SET r.status = r.status
WITH r WHERE r.status IN ['queued', 'running']
SET r.cancelRequested = true
WITH r WHERE r.status = 'queued'
SET r.status = 'cancelled', r.finishedAt = timestamp()
