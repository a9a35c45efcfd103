// A store is empty if it holds only what lineal makes by itself at its first start.
RETURN EXISTS { (:Restoring) } AS restoring, EXISTS { MATCH (w:Worker) WHERE w.until > timestamp() } AS running,
  head(COLLECT {
    MATCH (n)
    WHERE NOT n:Migration|Lease|Worker|WaitingReader
      AND NOT (n:LinealProject AND n.name = $default AND n.options IS NULL)
      AND NOT (n:Holder AND n.key IN ['group:everyone', 'user:admin'])
    RETURN labels(n) LIMIT 1
  }) AS held
