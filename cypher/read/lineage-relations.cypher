// The edges that carry no data, at either end of which these elements are: [from, link to the other end].
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s)-[r:@types]-()
WITH r, startNode(r) AS n, endNode(r) AS m
RETURN [n.key, @link] AS row
