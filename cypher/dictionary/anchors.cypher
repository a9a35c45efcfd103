MATCH (a:Annotation {project: $project})
RETURN a.element AS id, a.path AS path, a.name AS name, a.kind AS kind, a.origin AS origin
