// The hyperlinks that start in these elements, and in all that those lead to.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s)-[:CONTAINS|LINKS_TO*0..]->(n)
WITH DISTINCT n
MATCH (n)-[r:LINKS_TO]->(m)
RETURN [n.key, @link] AS row
