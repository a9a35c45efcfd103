MATCH (r:PrivacyRuling {project: $project})
RETURN properties(r) AS record ORDER BY r.path, r.element
