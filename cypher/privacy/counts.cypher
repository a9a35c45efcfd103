MATCH (d:PersonalData {project: $project}) WHERE d.rank >= $rank
WITH d.kind AS kind, count(*) AS count ORDER BY kind
RETURN [kind, count] AS row
