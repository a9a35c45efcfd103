MATCH (d:Document) WHERE d.key IN $keys
RETURN [d.key, d.scan, d.path] AS row
