MATCH (r:Restoring) RETURN count(r) AS count
