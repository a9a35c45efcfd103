MATCH (v:SavedView {project: $project}) WHERE v.shared OR v.owner = $user
RETURN properties(v) AS record ORDER BY toLower(v.name), v.id
