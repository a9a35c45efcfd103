MATCH (g:Grant {key: $key}) DETACH DELETE g RETURN count(*) AS deleted
