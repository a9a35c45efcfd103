UNWIND $keys AS key
MATCH (a:Annotation {key: key}) WHERE a.project = $project
RETURN @annotation AS annotation
