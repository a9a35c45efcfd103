MATCH (r:Run {id: $run, status: 'running'})
SET r.status = $status, r.message = $message, r.step = null, r.done = null, r.total = null,
    r.finishedAt = CASE WHEN $status <> 'queued' THEN timestamp() END
WITH r WHERE r.action = 'scan' AND $status IN ['failed', 'refused']
MATCH (s:Scan {project: $project, name: r.scan})
SET s.failure = $status, s.failureMessage = $message
