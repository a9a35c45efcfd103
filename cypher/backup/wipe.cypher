MATCH (n) WHERE NOT n:Restoring|Migration
WITH n LIMIT $rows
DETACH DELETE n
RETURN count(*) AS deleted
