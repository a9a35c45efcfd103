// Projects with work to do: runs, or a write that is not finished.
MATCH (r:Run) WHERE r.status IN ['queued', 'running'] RETURN r.project AS project
UNION
MATCH (p:LinealProject) WHERE p.revision % 2 = 1 RETURN p.name AS project
