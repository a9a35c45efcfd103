// Neo4j indexes a property again only if it changes, so a right one gains or loses a trailing space.
// An element that was renamed meanwhile has fresh terms already.
UNWIND $rows AS row
MATCH (n:Element {key: row[0]}) WHERE n.path = row[1] AND n.kind = row[2]
SET n.search = CASE WHEN n.search = row[3] THEN row[3] + ' ' ELSE row[3] END
