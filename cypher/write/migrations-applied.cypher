RETURN COLLECT { MATCH (m:Migration) RETURN m.number } AS numbers,
  COLLECT { MATCH (p:LinealProject) WHERE p.version IS NOT NULL RETURN DISTINCT p.version } AS versions
