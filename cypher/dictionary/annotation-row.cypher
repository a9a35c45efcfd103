a {id: a.element, .path, .kind, .status, .updatedBy, .updatedAt,
  values: [k IN keys(a) WHERE k STARTS WITH 'field:' | [substring(k, 6), a[k]]],
  terms: COLLECT { MATCH (a)-[:ASSOCIATED_WITH]->(t) RETURN t.name ORDER BY t.name },
  links: COLLECT {
    MATCH (a)-[r:BUSINESS_LINK]-(other)
    WITH r, startNode(r) AS one, endNode(r) AS two ORDER BY r.type, other.path
    RETURN {linkType: r.type, from: one.element, fromPath: one.path, fromKind: one.kind,
            to: two.element, toPath: two.path, toKind: two.kind, createdBy: r.createdBy, createdAt: r.createdAt}
  }}
