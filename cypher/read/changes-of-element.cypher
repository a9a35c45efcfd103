// Those of the element and of what it holds, whose ids all start with its own.
MATCH (c:Change {project: $project}) WHERE c.element STARTS WITH $element
MATCH (r:Run {status: 'succeeded'})-[:MADE]->(c)
WHERE c.element = $element OR c.element STARTS WITH $element + '/'
RETURN [r.id, r.scan, r.finishedAt, c.json] AS row
ORDER BY r.finishedAt DESC, c.position SKIP $offset LIMIT $first
