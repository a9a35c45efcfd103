// Annotations in which nothing is left.
MATCH (a:Annotation {project: $project}) WHERE a.search = $marker AND a.status IS NULL AND NOT EXISTS { (a)--() }
DELETE a
