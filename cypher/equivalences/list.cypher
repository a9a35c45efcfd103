MATCH (e:Equivalence {project: $project})
RETURN properties(e) AS record ORDER BY e.onePath, e.otherPath, e.key
