// Every stored column that the column $column of the table or view $table is computed from.
MATCH (:Object {project: $project, name: $table})-[:CONTAINS]->(subject:Column {name: $column})
MATCH (subject)<-[:DERIVES*]-(source:Column)
RETURN DISTINCT source.path AS source ORDER BY source
