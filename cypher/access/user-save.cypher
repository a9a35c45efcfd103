// $groups, unless null, become all of the user's groups besides `everyone`.
MATCH (everyone:Holder {key: 'group:everyone'})
MERGE (u:Holder {key: $key}) ON CREATE SET u:LinealUser, u.name = $name
SET u += $rights, u.updatedBy = $by, u.updatedAt = timestamp()
MERGE (u)-[:MEMBER_OF]->(everyone)
WITH u, everyone WHERE $groups IS NOT NULL
CALL (u, everyone) { MATCH (u)-[m:MEMBER_OF]->(g) WHERE g <> everyone AND NOT g.key IN $groups DELETE m }
UNWIND $groups AS group
MATCH (g:Holder {key: group})
MERGE (u)-[:MEMBER_OF]->(g)
