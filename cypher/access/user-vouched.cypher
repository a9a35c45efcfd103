// The user whom the provider knows as $subject, made under $name if that is free. No row if it is somebody else's.
OPTIONAL MATCH (known:LinealUser {subject: $subject})
WITH coalesce(min(known.key), $key) AS key
MERGE (u:Holder {key: key})
ON CREATE SET u:LinealUser, u.name = $name, u.subject = $subject, u.updatedBy = $name, u.updatedAt = timestamp()
WITH u WHERE u.subject = $subject
MATCH (everyone:Holder {key: 'group:everyone'})
MERGE (u)-[:MEMBER_OF]->(everyone)
WITH u
CALL (u) { MATCH (u)-[m:MEMBER_OF {vouched: true}]->(g) WHERE NOT g.key IN [group IN $groups | group.key] DELETE m }
CALL (u) {
  UNWIND $groups AS group
  MERGE (g:Holder {key: group.key}) ON CREATE SET g:LinealGroup, g.name = group.name
  MERGE (u)-[m:MEMBER_OF]->(g) ON CREATE SET m.vouched = true
}
RETURN u.name AS name
