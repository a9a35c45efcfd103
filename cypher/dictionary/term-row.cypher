t {.name, .description, .status, .updatedBy, .updatedAt,
  parent: head([(above)-[:PARENT_OF]->(t) | above.name]),
  children: COLLECT { MATCH (t)-[:PARENT_OF]->(other) RETURN other.name ORDER BY other.name },
  synonyms: COLLECT { MATCH (t)-[:SYNONYM_OF]-(other) RETURN other.name ORDER BY other.name },
  associations: COLLECT { MATCH (t)-[:ASSOCIATED_WITH]-(other:Term) RETURN other.name ORDER BY other.name },
  elements: COUNT { (t)<-[:ASSOCIATED_WITH]-(:Annotation) }}
