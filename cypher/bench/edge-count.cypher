MATCH ()-[r:DERIVES]->() RETURN count(r) AS count
