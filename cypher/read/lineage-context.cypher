// The given elements with all that holds or runs them, each with its callers and linkers.
MATCH (s:Element) WHERE s.key IN $keys
MATCH (s)<-[:CONTAINS|RUNS*0..]-(n)
WITH DISTINCT n
RETURN [@element, [(n)<-[r:RUNS|LINKS_TO]-(m) | @link], null] AS row
