MATCH (r:WaitingReader) WHERE r.id = $id OR r.until < timestamp()
DELETE r
