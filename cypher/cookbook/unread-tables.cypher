// Tables that nothing scanned reads.
MATCH (table:Object:Table {project: $project})
WHERE NOT EXISTS { (table)-[:FEEDS]->() } AND NOT EXISTS { (table)-[:CONTAINS]->()-[:DERIVES|INFLUENCES]->() }
RETURN table.path AS table, EXISTS { (table)<-[:FEEDS]-() } AS written ORDER BY table
