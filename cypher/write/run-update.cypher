MATCH (r:Run {id: $run, status: 'running'}) SET r += $properties
