[m.key, type(r), r.via, CASE WHEN $evidence THEN [
  r.role, r.inferred, CASE WHEN r.document IS NOT NULL THEN [r.document, r.line, r.start, r.end] END, r.manual
] END]
