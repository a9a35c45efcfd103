// Ends the write, and with it every run that has committed.
MATCH (p:LinealProject {name: $project})
SET p += $totals, p.updatedAt = CASE p.revision % 2 WHEN 1 THEN timestamp() ELSE p.updatedAt END
SET p.revision = p.revision + p.revision % 2
WITH p
CALL () { UNWIND $scans AS scan MATCH (s:Scan {key: scan.key}) SET s += scan }
MATCH (r:Run {status: 'running'}) WHERE r.project = $project AND r.committed
OPTIONAL MATCH (s:Scan {project: $project, name: r.scan})
SET r.status = 'succeeded', r.finishedAt = timestamp(), r.changes = $changes, r.warnings = s.warnings,
    r.step = null, r.done = null, r.total = null
WITH r, s WHERE r.action = 'scan'
SET s.succeededAt = r.finishedAt, s.failure = null, s.failureMessage = null
