MATCH (n:Element) WHERE n.key IN $keys
RETURN @element AS row
