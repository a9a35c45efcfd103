MATCH (d:Document) WHERE d.key IN $keys AND d.project = $project
RETURN [d.key, d.text] AS row
