MATCH (w:Worker) WHERE w.until > timestamp() AND (w.projects = [] OR $project IN w.projects)
UNWIND w.connections AS name
RETURN DISTINCT name
