// Columns that are copied as they are into a column of another type.
MATCH (:Object {project: $project})-[:CONTAINS]->(source:Column)-[:DERIVES {role: 'identity'}]->(target:Column)
WHERE toLower(source.dataType) <> toLower(target.dataType)
RETURN DISTINCT source.path AS source, source.dataType AS sourceType, target.path AS target, target.dataType AS targetType
ORDER BY source, target
