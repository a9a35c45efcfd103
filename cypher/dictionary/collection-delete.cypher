MATCH (c:SearchCollection {key: $key}) DELETE c RETURN count(*) AS deleted
