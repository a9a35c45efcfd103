MATCH (w:Worker {name: $worker}) SET w.connections = $connections
