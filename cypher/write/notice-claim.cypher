// Gives a row to the one worker that is to send the notice now. The pause before the next try doubles each time.
MERGE (n:Notice {key: $key})
ON CREATE SET n:InProject, n.project = $project, n.tries = 0, n.dueAt = 0, n.createdAt = timestamp()
SET n.tries = n.tries
WITH n WHERE n.dueAt <= timestamp() AND n.tries < $tries
SET n.dueAt = timestamp() + $pause * toInteger(2 ^ n.tries), n.tries = n.tries + 1
RETURN n.tries AS tries
