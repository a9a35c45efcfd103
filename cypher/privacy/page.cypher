// The gravest first. Only the page's own members are fetched.
MATCH (d:PersonalData {project: $project}) WHERE d.rank >= $rank AND ($kinds = [] OR d.kind IN $kinds)
WITH d ORDER BY d.rank DESC, d.path, d.key SKIP $offset LIMIT $first
RETURN d {.element, .path, .kind, .rank, .through, .members} AS record
