MATCH (r:Run {id: $run, project: $project, status: 'succeeded'})-[:MADE]->(c:Change)
RETURN [r.id, r.scan, r.finishedAt, c.json] AS row
ORDER BY c.position SKIP $offset LIMIT $first
