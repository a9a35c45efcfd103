MATCH (n:Notice {key: $key}) REMOVE n.dueAt
WITH n
MATCH (old:Notice) WHERE old.createdAt < timestamp() - $memory
DELETE old
