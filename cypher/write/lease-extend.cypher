MATCH (head:Lease {key: $lane})
SET head.until = CASE WHEN $term > 0 THEN timestamp() + $term END
