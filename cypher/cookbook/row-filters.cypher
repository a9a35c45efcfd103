// The columns that decide which rows $table gets, and how.
MATCH (member)-[influence:INFLUENCES]->(:Object {project: $project, name: $table})
RETURN DISTINCT member.path AS column, influence.role AS role ORDER BY column, role
