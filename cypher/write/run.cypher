MATCH (r:Run {id: $run}) RETURN r {.*} AS record
