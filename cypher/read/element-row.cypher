[n.id, n.kind, n.name, n.path, CASE WHEN $facts THEN [
  n.external, n.inferred, n.dataType, n.ordinal, n.details, COUNT { (n)-[:CONTAINS]->() },
  CASE WHEN n.file IS NOT NULL THEN [n.scan, n.file, n.line, n.start, n.end] END
] END]
