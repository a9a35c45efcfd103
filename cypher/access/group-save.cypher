MERGE (g:Holder {key: $key}) ON CREATE SET g:LinealGroup, g.name = $name
SET g += $rights, g.updatedBy = $by, g.updatedAt = timestamp()
