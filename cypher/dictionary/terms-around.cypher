// These terms, all that is above them, and the synonyms of each.
UNWIND $keys AS key
MATCH (:Term {key: key})<-[:PARENT_OF*0..]-(above) WITH DISTINCT above
MATCH (above)-[:SYNONYM_OF*0..1]-(t) WITH DISTINCT t ORDER BY t.name
RETURN @term AS term
