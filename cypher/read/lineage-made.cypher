// The edges that the elements $keys make: in the objects that they write, and in the objects $own.
CALL () {
  MATCH (via:Element)-[:WRITES]->(written) WHERE via.key IN $keys RETURN written
  UNION
  MATCH (written:Element) WHERE written.key IN $own RETURN written
}
MATCH (written)-[:CONTAINS*0..]->(n)
WITH DISTINCT n
MATCH (n)<-[r:@flows]-(m) WHERE r.via IN $keys
RETURN [n.key, @link] AS row
