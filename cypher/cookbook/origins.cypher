// Where the values of $table.$column first enter the estate: its sources that have no source themselves.
MATCH (:Object {project: $project, name: $table})-[:CONTAINS]->(subject:Column {name: $column})
MATCH (subject)<-[:DERIVES*]-(origin)
WITH DISTINCT origin WHERE NOT EXISTS { (origin)<-[:DERIVES]-() }
RETURN origin.path AS origin, origin.dataType AS type ORDER BY origin
