MATCH (n:Object {project: $project})
WITH n.kind AS kind, count(*) AS total, count(n.external) AS external ORDER BY kind
RETURN [kind, total, external] AS row
