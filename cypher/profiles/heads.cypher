MATCH (p:Profile {project: $project})
RETURN p {.asset, .scan, .element, .path, .stamp, .columns, hasValues: p.values IS NOT NULL} AS record
