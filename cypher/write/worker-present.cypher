CALL () { MATCH (gone:Worker) WHERE gone.until < timestamp() - 86400000 DELETE gone }
MERGE (w:Worker {name: $worker})
SET w.until = timestamp() + $term, w.projects = $projects
