// Notes that this worker lacks what the run reads, and counts the live workers that have yet to say so.
MATCH (r:Run {id: $run})
SET r.declinedBy = [name IN coalesce(r.declinedBy, []) WHERE name <> $worker] + $worker
RETURN COUNT {
  MATCH (w:Worker)
  WHERE w.until > timestamp() AND NOT w.name IN r.declinedBy AND (w.projects = [] OR r.project IN w.projects)
} AS others
