MATCH (d:PersonalData) WHERE d.key IN $keys
RETURN d {.element, .path, .kind, .rank, .through, .members} AS record
